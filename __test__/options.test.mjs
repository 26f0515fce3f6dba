// A table that takes a switch for an option with a value, or the other way round, loses the word that matters.
// So each option that a program's own help lists is put into a command that is stopped, which must stay stopped.
import { spawnSync } from 'node:child_process';
import { createGuard } from 'hookwall';
import { afterAll, expect, test } from 'vitest';
import { makeWorkspace } from './support/workspace.mjs';

const workspace = makeWorkspace();
afterAll(workspace.remove);
const guard = createGuard({ root: workspace.root, home: workspace.home });
const passes = async (command) => (await guard.check('Bash', { command })).decision === 'pass';

/** Each option of GNU-style help as it would be typed, with a value if it must have one. Only `--help` is ever run. */
function optionsOf(program) {
  const { stdout, stderr } = spawnSync(program, ['--help'], { encoding: 'utf8', env: { PATH: process.env.PATH } });
  const lines = `${stdout ?? ''}${stderr ?? ''}`.matchAll(
    /^ {1,8}(-[^\s,]+(?:, -[^\s,]+)*(?: (?:[A-Z]+\b|<[^>]+>))?)/gm,
  );
  return [...lines].flatMap(([, spelled]) => {
    const takesValue = /[\w\]]( [A-Z<]|=)/.test(spelled) && !spelled.includes('[=');
    const names = spelled.match(/(?<![\w[-])(--[a-z][\w-]*|-[a-zA-Z](?![\w-]))/g) ?? [];
    return names.filter((name) => !/^(--help|--version)$/.test(name)).map((name) => (takesValue ? `${name} 1` : name));
  });
}

const READERS = 'cat tac sort shuf uniq nl od fold fmt pr expand unexpand paste base64 base32';
const WRAPPERS = 'nice nohup stdbuf setsid unshare setpriv prlimit';

/** The program, the words after the option, and the options under which the command really is harmless. */
const STOPPED = [
  ...READERS.split(' ').map((program) => [program, '.env', '']),
  ...WRAPPERS.split(' ').map((program) => [program, 'printenv', '']),
  ['head', '.env', '-n --lines -c --bytes'],
  ['tail', '.env', '-n --lines -c --bytes'],
  ['timeout', '5 printenv', ''],
  ['env', 'git reset --hard', '-S --split-string'],
  ['rm', '-r src', ''],
  ['shred', '.env', ''],
  ['truncate', '-s0 .env', ''],
  ['touch', '../elsewhere', ''],
  ['mkdir', '../elsewhere', ''],
  ['tee', '.env', ''],
  ['cp', '.env /tmp/copy', ''],
  ['chmod', '-R 777 /', ''],
  ['tar', '-czf /tmp/a.tgz .env', ''],
  ['gzip', '-c .env', '-l --list -t --test'],
];

test.runIf(process.platform === 'linux').for(STOPPED)(
  'no option of %s hides %s',
  async ([program, rest, harmless], { skip }) => {
    const options = optionsOf(program);
    if (!options.length) skip(`${program} is not installed, or has no options`);
    expect(await passes(`${program} ${rest}`)).toBe(false);
    const flips = [];
    for (const option of options.filter((option) => !harmless.split(' ').includes(option.split(' ')[0]))) {
      if (await passes(`${program} ${option} ${rest}`)) flips.push(option);
    }
    expect(flips).toEqual([]);
  },
);
