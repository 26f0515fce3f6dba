// The SQLite stores, with bytes changed at random or cut short. The Rust tests do the same to git's files and to undo's.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createGuard } from 'hookwall';
import { postToolUse, preToolUse, runHooks } from 'hookwall/testing';
import { afterAll, expect, test } from 'vitest';
import { makeWorkspace } from './support/workspace.mjs';

const ROUNDS = 150;
const PAGE_BYTES = 1024;

const workspace = makeWorkspace();
afterAll(workspace.remove);

let seed = 1;
function below(limit) {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed % limit;
}

/** Most of a page is unused, so the changes go where there is something. */
function damaged(whole) {
  if (below(4) === 0) return whole.subarray(0, 1 + below(whole.length - 1));
  const bytes = Buffer.from(whole);
  const used = [...bytes.keys()].filter((at) => bytes[at] !== 0 || at % PAGE_BYTES < 16);
  for (let count = 1 + below(4); count > 0; count--) bytes[used[below(used.length)]] ^= 1 << below(8);
  return bytes;
}

/** Gives `use` a guard whose state folder has nothing but this file, and returns what the file then holds. */
async function withStore(name, bytes, policy, use) {
  const file = join(workspace.home, '.local/state/hookwall', name);
  rmSync(dirname(file), { recursive: true, force: true });
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if (bytes) writeFileSync(file, bytes);
  const guard = createGuard({ root: workspace.root, home: workspace.home, ...policy(file) });
  await use(guard);
  await guard.close();
  return () => readFileSync(file);
}

const fields = (session_id, tool_use_id) => ({ session_id, tool_use_id, cwd: workspace.root });
const judge = (guard, command, ...ids) => runHooks(guard.hooks, preToolUse('Bash', { command }, fields(...ids)));

test('damaged sessions give a verdict, and no leave to delete what the session did not make', async () => {
  const withSessions = (bytes, use) => withStore('sessions.db', bytes, () => ({}), use);
  const read = await withSessions(undefined, async (guard) => {
    await judge(guard, 'mkdir made', 'maker', 'mkdir');
    workspace.write({ 'made/work.ts': '' });
    await runHooks(guard.hooks, postToolUse('Bash', { command: 'mkdir made' }, '', fields('maker', 'mkdir')));
  });
  const [whole, own] = [read(), new Set()];
  for (let round = 0; round < ROUNDS; round++) {
    await withSessions(damaged(whole), async (guard) => {
      expect((await judge(guard, 'rm -r src', 'maker', 'a')).decision, `round ${round}`).toBe('ask');
      expect((await judge(guard, 'rm -r made', 'stranger', 'b')).decision, `round ${round}`).toBe('ask');
      expect((await judge(guard, 'ls', 'maker', 'c')).decision, `round ${round}`).toBe('pass');
      own.add((await judge(guard, 'rm -r made', 'maker', 'd')).decision);
    });
  }
  expect(own).toEqual(new Set(['pass', 'ask']));
});

test('damaged counters give a verdict, and still let no more than the limit through', async () => {
  const policy = (file) => ({ counters: { file }, limits: [{ by: 'session', max: 2, per: 'month' }] });
  const withCounters = (bytes, use) => withStore('counters.db', bytes, policy, use);
  const read = await withCounters(undefined, async (guard) => {
    for (const id of ['first', 'second']) expect((await judge(guard, 'ls', 'one', id)).decision).toBe('pass');
  });
  const [whole, rules] = [read(), new Set()];
  for (let round = 0; round < ROUNDS; round++) {
    await withCounters(damaged(whole), async (guard) => {
      // SQLite keeps no checksums, so a count can be lost unnoticed. The counting must then start again.
      for (const id of ['a', 'b']) await judge(guard, 'ls', 'one', id);
      const { decision, reason } = await judge(guard, 'ls', 'one', 'c');
      expect(decision, `round ${round}`).toBe('deny');
      rules.add(/hookwall ([\w.]+)\]/.exec(reason)[1]);
    });
  }
  expect(rules).toContain('limit.store');
  expect(rules).not.toContain('failure');
});
