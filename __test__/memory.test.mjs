// What a guard remembers of a session: the files that it made or changed, and its worktrees.
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { createGuard } from 'hookwall';
import { postToolUse, preToolUse, runHooks } from 'hookwall/testing';
import { beforeEach, expect, test } from 'vitest';
import { makeWorkspace } from './support/workspace.mjs';

let workspace;
beforeEach(() => {
  workspace = makeWorkspace();
  return workspace.remove;
});

const guardOf = () => createGuard({ root: workspace.root, home: workspace.home });

function session() {
  const { hooks } = guardOf();
  /** Judges a call and, if it passes, does `act` in its place and reports success. */
  return async (tool, input, act) => {
    const event = preToolUse(tool, input, { cwd: workspace.root });
    const { decision } = await runHooks(hooks, event);
    if (decision === 'pass' && act) {
      act();
      await runHooks(hooks, postToolUse(tool, input, {}, { cwd: event.cwd, tool_use_id: event.tool_use_id }));
    }
    return decision;
  };
}
const write = (call, name, content) =>
  call('Write', { file_path: workspace.path(name), content }, () => workspace.write({ [name]: content }));

test('a session may delete what it created, until something is moved into it', async () => {
  const call = session();
  await write(call, 'scratch/a.ts', '');
  expect(await call('Bash', { command: 'rm -rf scratch' })).toBe('pass');
  expect(await session()('Bash', { command: 'rm -rf scratch' })).toBe('ask');
  await call('Bash', { command: 'mv src scratch/' }, () =>
    renameSync(workspace.path('src'), workspace.path('scratch/src')),
  );
  expect(await call('Bash', { command: 'rm -rf scratch' })).toBe('ask');
});

test('a session earns nothing by a call that never ran', async () => {
  const call = session();
  await call('Bash', { command: 'mkdir later' });
  workspace.write({ 'later/work.ts': '' });
  expect(await call('Bash', { command: 'rm -rf later' })).toBe('ask');
});

test('a session has a worktree that it made or entered as a root', async () => {
  const [call, tree] = [session(), join(workspace.home, 'tree')];
  expect(
    await call('Bash', { command: 'git worktree add ../tree' }, () => workspace.git('worktree', 'add', '../tree')),
  ).toBe('pass');
  expect(await call('Write', { file_path: join(tree, 'a.ts'), content: '' })).toBe('pass');
  expect((await guardOf().check('Bash', { command: 'touch a' }, { cwd: tree })).decision).toBe('pass');
  mkdirSync(join(workspace.home, 'plain'));
  expect((await guardOf().check('Bash', { command: 'touch a' }, { cwd: join(workspace.home, 'plain') })).decision).toBe(
    'ask',
  );
});

test('a session answers for the package scripts that it changed, and no others, even once it has committed them', async () => {
  const commit = () => workspace.git('commit', '-m', 'Scripts', 'package.json');
  workspace.write({ 'package.json': '{"scripts":{"test":"dropdb app"}}' });
  commit();
  const call = session();
  await write(call, 'package.json', '{"scripts":{"test":"dropdb app","test:new":"dropdb app"}}');
  for (const step of [() => {}, commit]) {
    step();
    expect(await call('Bash', { command: 'npm test' })).toBe('pass');
    expect(await call('Bash', { command: 'npm run test:new' })).toBe('ask');
  }
});

test("a project's script is judged for what is certain in it, and the agent's own for all", async () => {
  const script = [
    '#!/usr/bin/env bash',
    'set -euo pipefail',
    'cd "$(dirname "$0")/.."',
    'rm -rf "$(some-tool)"; $RUNNER build; eval "$(other-tool)"',
    'case "$1" in reset) git reset --hard;; esac',
  ].join('\r\n');
  workspace.write({ 'scripts/a.sh': script });
  workspace.git('add', 'scripts');
  workspace.git('commit', '-m', 'Script');
  const call = session();
  expect(await call('Bash', { command: './scripts/a.sh build' })).toBe('pass');
  expect(await call('Bash', { command: 'bash scripts/a.sh reset' })).toBe('ask');
  await write(call, 'scripts/b.sh', script);
  expect(await call('Bash', { command: 'sh scripts/b.sh build' })).toBe('ask');
});
