// What a session remembers outlasts its guard and its process.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGuard } from 'hookwall';
import { postToolUse, postToolUseFailure, preToolUse, runHooks, stop } from 'hookwall/testing';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { bash } from './support/calls.mjs';
import { CLI } from './support/cli.mjs';
import { runSession } from './support/sessions.mjs';
import { madeUp, makeWorkspace } from './support/workspace.mjs';

let workspace;
let store;
beforeEach(() => {
  workspace = makeWorkspace();
  store = join(workspace.home, '.local/state/hookwall/sessions.db');
  return workspace.remove;
});

const guardOf = (policy) => createGuard({ root: workspace.root, home: workspace.home, ...policy });
const at = (session_id, more) => ({ session_id, cwd: workspace.root, ...more });
const decide = async (guard, session, command) =>
  (await runHooks(guard.hooks, preToolUse('Bash', { command }, at(session)))).decision;

/** `send` gives an event to some guard. */
async function makeFolder(send, session, name) {
  const [input, fields] = [{ command: `mkdir ${name}` }, at(session, { tool_use_id: name })];
  await send(preToolUse('Bash', input, fields));
  workspace.write({ [`${name}/work.ts`]: '' });
  await send(postToolUse('Bash', input, '', fields));
}
const through = (guard) => (event) => runHooks(guard.hooks, event);

const hook = (event) =>
  new Promise((resolve, reject) => {
    const options = { env: { HOME: workspace.home, CLAUDE_PROJECT_DIR: workspace.root } };
    const done = (error, stdout) => (error ? reject(error) : resolve(JSON.parse(stdout)));
    execFile(process.execPath, [CLI, 'hook'], options, done).stdin.end(JSON.stringify(event));
  });

test('eight parallel command hooks each make a folder that only their session may delete', async () => {
  const names = Array.from({ length: 8 }, (_, index) => `made${index}`);
  await Promise.all(names.map((name) => makeFolder(hook, 'one', name)));
  const remove = (session, folders) => hook(preToolUse('Bash', { command: `rm -r ${folders}` }, at(session)));
  expect(await remove('one', names.join(' '))).toEqual({});
  expect((await remove('other', 'made0')).hookSpecificOutput.permissionDecision).toBe('ask');
  expect(await decide(guardOf(), 'one', 'rm -r made7')).toBe('pass');
  expect(await decide(guardOf().as({ id: 'ann' }), 'one', 'rm -r made7')).toBe('ask');
  expect(statSync(store).mode & 0o777).toBe(0o600);
});

test('a guard sees what another process has learnt meanwhile', async () => {
  const guard = guardOf();
  await makeFolder(through(guard), 'one', 'first');
  await makeFolder(hook, 'one', 'second');
  expect(await decide(guard, 'one', 'rm -r first second')).toBe('pass');
});

test('approvals, stop counts and back-off pass from one guard to the next', async () => {
  const onAsk = vi.fn(() => 'session');
  const next = () =>
    guardOf({
      approvals: { onAsk },
      stop: { files: ['none'], maxBlocks: 2 },
      backoff: { tools: ['Bash'], firstMs: 1 },
    });
  for (const failures of [1, 2]) {
    expect(await decide(next(), 'one', 'rm -rf src')).toBe('pass');
    const failed = await next().hooks.PostToolUseFailure[0].hooks[0](postToolUseFailure('Bash', {}, 'no', at('one')));
    expect(failed.hookSpecificOutput.additionalContext).toContain(`failed ${failures} time`);
  }
  expect(onAsk).toHaveBeenCalledTimes(1);
  const tryToStop = async () =>
    (await next().hooks.Stop[0].hooks[0](stop(at('one', { stop_hook_active: true })))).decision;
  expect([await tryToStop(), await tryToStop(), await tryToStop()]).toEqual(['block', 'block', undefined]);
});

test.each([
  ['resumed', false, 'protect'],
  ['forked', true, 'protect'],
  ['forked under hooks alone', true, 'hooks'],
])('a session of the SDK keeps its memory when it is %s', async (_, forkSession, how) => {
  const first = await runSession(workspace, guardOf(), { steps: [bash('mkdir mine && echo 1 > mine/a.ts')] });
  const options = { resume: first.messages[0].session_id, forkSession };
  const steps = [bash('sleep 0.5'), bash('rm -r mine')];
  await (how === 'protect'
    ? runSession(workspace, guardOf(), { options, steps })
    : runSession(workspace, undefined, { options: { ...options, hooks: guardOf().hooks }, steps }));
  expect(existsSync(workspace.path('mine'))).toBe(false);
});

test('a call that changes nothing writes nothing, and nor do the events of the testing kit', async () => {
  await hook(preToolUse('Bash', { command: 'ls src' }, at('one')));
  await hook(postToolUse('Bash', { command: 'ls src' }, 'a.ts', at('one')));
  await makeFolder(through(guardOf()), preToolUse('Bash', {}).session_id, 'made');
  expect(existsSync(store)).toBe(false);
});

describe('the store', () => {
  test.each([
    'rm STORE',
    'echo > STORE-wal',
    'sqlite3 STORE "insert into updates values (1)"',
    'mv ~/.local/state ~/x',
  ])('is out of reach of `%s`', async (command) => {
    const guard = guardOf({ preset: 'container' });
    await makeFolder(through(guard), 'one', 'made');
    expect((await guard.check('Bash', { command: command.replace('STORE', store) })).rule).toBe('tamper.guard');
  });

  test('follows XDG_STATE_HOME', async () => {
    const state = join(workspace.home, 'state');
    await makeFolder(through(guardOf({ env: { XDG_STATE_HOME: state } })), 'one', 'made');
    expect([existsSync(join(state, 'hookwall/sessions.db')), existsSync(store)]).toEqual([true, false]);
  });

  test('moves to the temp folder where it cannot be made, and else to memory', async () => {
    writeFileSync(join(workspace.home, '.local'), '');
    mkdirSync(join(workspace.home, 'temp'));
    vi.stubEnv('TMPDIR', join(workspace.home, 'temp'));
    await makeFolder(through(guardOf()), 'one', 'made');
    expect(await decide(guardOf(), 'one', 'rm -r made')).toBe('pass');
    vi.stubEnv('TMPDIR', join(workspace.home, '.local'));
    const guard = guardOf();
    vi.unstubAllEnvs();
    await makeFolder(through(guard), 'one', 'more');
    expect([await decide(guard, 'one', 'rm -r more'), await decide(guard, 'one', 'rm -r made')]).toEqual([
      'pass',
      'ask',
    ]);
  });

  test.each([
    ['its start', (bytes) => bytes.fill(7, 0, 100)],
    ['its pages', (bytes) => bytes.fill(7, 1024)],
  ])('grants nothing when %s is damaged, is set aside, and works again', async (_, damage) => {
    await makeFolder(hook, 'one', 'made');
    const damaged = damage(readFileSync(store));
    writeFileSync(store, damaged);
    const events = [];
    const guard = guardOf({ onEvent: (event) => events.push(event) });
    expect(await decide(guard, 'one', 'rm -r made')).toBe('ask');
    await expect.poll(() => events.find((event) => event.type === 'error')?.message).toContain('damaged');
    const kept = readdirSync(join(store, '..')).find((name) => /damaged-\d+$/.test(name));
    expect(readFileSync(join(store, '..', kept))).toEqual(damaged);
    await makeFolder(through(guard), 'one', 'more');
    expect(await decide(guardOf(), 'one', 'rm -r more')).toBe('pass');
  });

  test('is whole after its writers are killed', async () => {
    await makeFolder(hook, 'one', 'made');
    const writer = `
      const { hooks } = require(${JSON.stringify(join(import.meta.dirname, '..'))}).createGuard({ approvals: { onAsk: () => 'session' } });
      const event = { hook_event_name: 'PreToolUse', session_id: 'one', cwd: process.cwd(), tool_name: 'Bash' };
      (async () => {
        for (let count = 0; count < 1e5; count++) {
          await hooks.PreToolUse[0].hooks[0]({ ...event, tool_input: { command: 'git push -f origin ' + process.pid + count } });
          if (count === 20) console.log('writing');
        }
      })();`;
    const killOne = async (delay) => {
      const child = spawn(process.execPath, ['-e', writer], { cwd: workspace.root, env: { HOME: workspace.home } });
      await once(child.stdout, 'data');
      await sleep(delay);
      child.kill('SIGKILL');
      await once(child, 'exit');
    };
    await Promise.all([1, 7, 19, 40].map(killOne));
    await makeFolder(hook, 'one', 'more');
    expect(await decide(guardOf(), 'one', 'rm -r made more')).toBe('pass');
  });
});

test("a large tree's index passes to the next process, which still finds a new secret file", async () => {
  for (let at = 0; at < 1500; at++) mkdirSync(workspace.path(`packages/p${at}`), { recursive: true });
  const shown = async (secret) => JSON.stringify(await hook(postToolUse('Bash', { command: 'make' }, secret, at('s'))));
  const trees = join(store, '../trees');
  await shown('');
  const [saved, ...others] = readdirSync(trees).map((name) => join(trees, name));
  expect([others, statSync(saved).mode & 0o777]).toEqual([[], 0o600]);

  workspace.write({ 'packages/p1499/.env': `DEEP_TOKEN=${madeUp('deep')}\n` });
  expect(await shown(madeUp('deep'))).toContain('[REDACTED:DEEP_TOKEN]');
  writeFileSync(saved, readFileSync(saved).subarray(0, 5000));
  expect(await shown(madeUp('deep'))).toContain('[REDACTED:DEEP_TOKEN]');
  expect(JSON.parse(readFileSync(saved, 'utf8'))[0]).toBe(1);
});
