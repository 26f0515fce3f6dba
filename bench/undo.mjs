// Keeping copies, and verdicts that read git, in a repository of source files.
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeWorkspace } from '../__test__/support/workspace.mjs';
import { bash, before, decisionOf, hookOf } from './events.mjs';
import { guardIn } from './guard.mjs';
import { count, duration, median, table, timeWithHold } from './measure.mjs';

const FILES_A_FOLDER = 20;
const LINES_A_FILE = 100;

const nameOf = (at) => `lib/module${Math.floor(at / FILES_A_FOLDER)}/part${at}.ts`;

/** Gives a file about 4 KB that no other file or edition has. */
function edit({ root }, at, edition) {
  const path = join(root, nameOf(at));
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, `export const part${at} = 'edition ${edition}';\n`.repeat(LINES_A_FILE));
  // As in a real checkout, the files are older than the index, so that git's metadata can vouch for them.
  utimesSync(path, new Date(Date.now() - 60_000), new Date(Date.now() - 60_000));
}

export async function undo({ scaled }) {
  const [workspace, files, rows] = [makeWorkspace(), scaled(5000, 40), []];
  let edition = 0;
  const editAll = () => {
    edition++;
    for (let at = 0; at < files; at++) edit(workspace, at, edition);
  };
  try {
    editAll();
    workspace.git('add', 'lib', 'src');
    workspace.git('commit', '-m', 'Add');
    workspace.git('gc');
    const [keeping, plain] = [undefined, false].map((undo) => hookOf(guardIn(workspace, { undo })));

    async function measure(name, call, runs, prepare = () => {}) {
      const timed = async (hook) => {
        const all = [];
        while (all.length < runs) {
          prepare();
          all.push(await timeWithHold(() => hook(before(workspace, call))));
        }
        return all;
      };
      const [without, kept] = [await timed(plain), await timed(keeping)];
      const times = [without.map(({ time }) => time), kept.map(({ time }) => time), kept.map(({ hold }) => hold)];
      rows.push([name, ...times.map(median).map(duration), decisionOf(kept[0].result)]);
    }

    const write = { tool: 'Write', input: { file_path: join(workspace.root, nameOf(0)), content: '' } };
    await measure('`git status`, which loses nothing', bash('git status'), scaled(500, 3));
    await measure('`git reset --hard` in a clean tree', bash('git reset --hard'), scaled(30, 3));
    await measure('`git clean -fd lib`, with nothing to take', bash('git clean -fd lib'), scaled(30, 3));
    await measure('Write over a committed file', write, scaled(200, 3));
    await measure(`\`rm -r\` of ${count(files)} committed files`, bash('rm -r lib'), 3);
    await measure('Write over an edited file', write, scaled(200, 3), () => edit(workspace, 0, ++edition));
    await measure('`git reset --hard` with one edited file', bash('git reset --hard'), scaled(30, 3));
    await measure(`\`rm -r\` of ${count(files)} edited files`, bash('rm -r lib'), 3, editAll);
  } finally {
    workspace.remove();
  }
  const header = ['Call', 'With `undo: false`', 'With copies', 'Longest hold', 'Verdict'];
  table(`Git and undo, in ${count(files)} files`, header, rows);
}
