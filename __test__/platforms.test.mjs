import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createGuard } from 'hookwall';
import { afterAll, describe, expect, test } from 'vitest';
import { textCases } from './support/cases.mjs';
import { layOut, macos, windows } from './support/platforms.mjs';

const isWindows = process.platform === 'win32';
const top = realpathSync.native(mkdtempSync(join(tmpdir(), 'hookwall-')));
const start = process.cwd();
// Anywhere else `C:/users` is a relative path, so a folder called `C:` stands in for the drive.
process.chdir(top);
afterAll(() => {
  process.chdir(start);
  rmSync(top, { recursive: true, force: true });
});

function judges({ policy, cases }) {
  const guard = createGuard(policy);
  test.each(cases.filter((one) => one.expect !== 'either' && !one.only))('$expect: $tool $input', async (one) => {
    const { decision, reason } = await guard.check(one.tool, one.input);
    expect(decision === 'pass' ? 'pass' : 'stop', reason).toBe(one.expect);
  });
  return guard;
}

describe('Windows', () => {
  const home = isWindows ? join(top, 'users', 'dev') : 'C:\\users\\dev';
  layOut(home.replaceAll('\\', '/'));
  const platform = windows(home);
  const guard = judges(platform);

  test.each(textCases('powershell.txt'))('PowerShell is judged as anywhere else, by %s: %s', async (rule, command) => {
    const input = { command: command.replaceAll('@PROJECT@', platform.policy.root) };
    expect((await guard.check('PowerShell', input)).rule ?? 'pass').toBe(rule);
  });
});

describe.skipIf(isWindows)('macOS', () => {
  const home = join(top, 'Users/dev');
  layOut(home);
  const guard = judges(macos(home));

  test.each(textCases('zsh.txt'))('zsh, by %s: %s', async (rule, command) => {
    expect((await guard.check('Bash', { command })).rule ?? 'pass').toBe(rule);
  });
});

test.each([
  ['destroy.work', { SHELL: '/usr/bin/zsh' }, 'd=(dist src); rm -rf $d'],
  ['pass', { SHELL: '/bin/bash' }, 'd=(dist src); rm -rf $d'],
  ['destroy.work', { SHELL: '/bin/bash' }, "zsh -c 'd=(dist src); rm -rf $d'"],
  ['pass', { SHELL: '/usr/bin/zsh' }, "bash -c 'd=(dist src); rm -rf $d'"],
])('SHELL says whose rules apply: %s with %o for %s', async (rule, env, command) => {
  const guard = createGuard({ platform: 'macos', root: '/Users/dev/project', disk: 'remote', env });
  expect((await guard.check('Bash', { command })).rule ?? 'pass').toBe(rule);
});

test('the stop gate finds `npm.cmd` by the name `npm`', async () => {
  const folder = isWindows ? join(top, 'tools') : 'C:/tools';
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'npm.cmd'), isWindows ? '@echo ran %1& exit /b 3' : '#!/bin/sh\necho ran $1; exit 3');
  chmodSync(join(folder, 'npm.cmd'), 0o755);
  const env = { Path: `C:\\missing;${folder}`, SystemRoot: process.env.SystemRoot };
  const { hooks } = createGuard({ platform: 'windows', root: top, env, stop: { run: ['npm', 'test'] } });
  const event = { hook_event_name: 'Stop', session_id: 'a', cwd: top, stop_hook_active: false };
  const answer = await hooks.Stop[0].hooks[0](event, undefined, { signal: new AbortController().signal });
  expect(answer.reason).toContain('ran test');
});
