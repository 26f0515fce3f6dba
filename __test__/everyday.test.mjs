// The default policy as a user meets it: ordinary work passes, and accidents are stopped.
import { afterAll, describe, expect, test } from 'vitest';
import { PROJECTS, STORIES } from './cases/everyday.mjs';
import { playerIn } from './support/player.mjs';
import { before, freshWorkspace } from './support/sessions.mjs';
import { makeWorkspace } from './support/workspace.mjs';

describe.each(PROJECTS)('$name', ({ files, setup, pass, stop }) => {
  const workspace = makeWorkspace(files);
  afterAll(workspace.remove);
  const { guard, sh } = playerIn(workspace);
  const { status, stderr } = sh(setup);
  if (status) throw new Error(stderr);

  test.each(pass)('pass: %s', async (command) => {
    expect((await guard.check('Bash', { command })).reason).toBeUndefined();
  });
  test.each(stop)('stop: %s', async (command) => {
    expect((await guard.check('Bash', { command })).rule).toMatch(/\./);
  });
});

test.each(STORIES.map(([expected, ...steps]) => [expected, steps]))('%s: %j', async (expected, steps) => {
  const workspace = freshWorkspace();
  const { guard, sh, run } = playerIn(workspace);
  for (const step of steps.slice(0, -1)) {
    if (step.startsWith('user: ')) expect(sh(`sleep 0.05; ${step.slice(6)}; sleep 0.05`).status).toBe(0);
    else expect((await run(step)).decision).not.toBe('deny');
  }
  const call = { name: 'Bash', input: { command: steps.at(-1) } };
  const { permissionDecisionReason: reason } = await before(guard, call, undefined, { cwd: workspace.root });
  expect(reason ? 'stop' : 'pass', reason).toBe(expected);
});
