// Recursive calls in a large project.
import { linkSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeWorkspace } from '../__test__/support/workspace.mjs';
import { after, bash, before, decisionOf, hookOf } from './events.mjs';
import { guardIn } from './guard.mjs';
import { count, duration, median, table, timeEach, timeOnce, timeWithHold } from './measure.mjs';
import { cli, node } from './processes.mjs';

const FILES_A_FOLDER = 20;
const CALLS = {
  '`grep -r TODO .`': bash('grep -r TODO .'),
  '`grep -r API_KEY .`': bash('grep -r API_KEY .'),
  'The Grep tool': { tool: 'Grep', input: { pattern: 'TODO', output_mode: 'content' } },
  '`cat packages/*/*/*.md`': bash('cat packages/*/*/*.md'),
  '`find . -name "*.tmp" -delete`': bash('find . -name "*.tmp" -delete'),
  '`npx eslint packages/**/*.ts`': bash('npx eslint packages/**/*.ts'),
};

function plant(root, files) {
  for (let at = 0; at < files / FILES_A_FOLDER; at++) {
    const folder = join(root, `packages/package${Math.floor(at / 100)}/module${at % 100}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'index.ts'), '// TODO\n');
    // A hard link is a file like any other, and far quicker to make.
    for (let file = 1; file < FILES_A_FOLDER; file++)
      linkSync(join(folder, 'index.ts'), join(folder, `part${file}.ts`));
  }
}

/** What redaction costs while it must first find the tree's secret files. */
async function firstOutputs(workspace) {
  const event = (session) => after(before(workspace, bash('make'), session), 'built');
  const agents = (length) => {
    const guard = guardIn(workspace);
    const hooks = Array.from({ length }, () => hookOf(guard.protect({ cwd: workspace.root })));
    return timeOnce(() => Promise.all(hooks.map((hook, at) => hook(event(`agent ${at}`)))));
  };
  const [one, twenty] = [await agents(1), await agents(20)];
  const whole = (...words) => timeEach(Array(10), () => node(workspace, words, JSON.stringify(event())));
  return [one.time, twenty.time, median(await whole(cli(), 'hook')), median(await whole('-e', ''))].map(duration);
}

export async function tree({ scaled }) {
  const [rows, outputs] = [[], []];
  for (const files of [scaled(20_000), scaled(200_000)]) {
    const workspace = makeWorkspace();
    try {
      plant(workspace.root, files);
      for (const [name, call] of Object.entries(CALLS)) {
        const hook = hookOf(guardIn(workspace));
        const runs = [];
        while (runs.length < 4) runs.push(await timeWithHold(() => hook(before(workspace, call))));
        const [first, ...later] = runs;
        const times = [first.time, median(later.map(({ time }) => time)), Math.max(...runs.map(({ hold }) => hold))];
        rows.push([count(files), name, ...times.map(duration), decisionOf(first.result)]);
      }
      outputs.push([count(files), ...(await firstOutputs(workspace))]);
    } finally {
      workspace.remove();
    }
  }
  table('Large trees', ['Files', 'Call', "A guard's first", 'Later', 'Longest hold', 'Verdict'], rows);
  table('The first output', ['Files', 'One agent', 'Twenty agents', 'A command hook', 'A bare Node start'], outputs);
}
