// Who answers when a call needs approval.
import { existsSync } from 'node:fs';
import { createGuard } from 'hookwall';
import { expect, test, vi } from 'vitest';
import { bash } from './support/calls.mjs';
import { freshWorkspace, runSession } from './support/sessions.mjs';

const rules = [{ id: 'marks', command: 'tee', decision: 'ask', reason: 'Marks are reviewed.' }];
const mark = (name) => bash(`echo ${name} | tee -a marks`);

/** Runs the marks in one session, and returns those that were made. */
async function marked(guard, names, options) {
  const workspace = freshWorkspace({ marks: '' });
  const run = await runSession(workspace, guard, { options, steps: names.map(mark) });
  return { ...run, marks: workspace.read('marks').trim().split('\n').filter(Boolean) };
}

const hostApproving = (word) =>
  vi.fn(async (_, input) =>
    input.command.includes(word) ? { behavior: 'allow', updatedInput: input } : { behavior: 'deny', message: 'No.' },
  );

test('with nobody to ask, an ask is a denial that says so', async () => {
  const { marks, texts } = await marked(createGuard({ rules }), ['a']);
  expect([marks, texts[0]]).toEqual([[], expect.stringContaining('there is nobody to ask')]);
});

test("an ask reaches the host's canUseTool with its reason, each time", async () => {
  const canUseTool = hostApproving('yes');
  expect((await marked(createGuard({ rules }), ['yes', 'no', 'yes'], { canUseTool })).marks).toEqual(['yes', 'yes']);
  expect(canUseTool).toHaveBeenCalledTimes(3);
  expect(canUseTool.mock.calls[0][2].decisionReason).toContain('Marks are reviewed.');
});

test("`remember` keeps the host's approvals for the session, and not its refusals", async () => {
  const [guard, canUseTool] = [createGuard({ rules, approvals: { remember: true } }), hostApproving('yes')];
  expect((await marked(guard, ['yes', 'no', 'yes', 'no'], { canUseTool })).marks).toEqual(['yes', 'yes']);
  expect(canUseTool).toHaveBeenCalledTimes(3);
  await marked(guard, ['yes'], { canUseTool });
  expect(canUseTool).toHaveBeenCalledTimes(4);
});

test('onAsk approves once or for the session; anything else denies', async () => {
  const answers = {
    once: () => true,
    always: () => 'session',
    no: () => false,
    truthy: () => 'no',
    throws: () => Promise.reject(new Error('no answer from the secret chat')),
  };
  const onAsk = vi.fn(({ input }) => answers[input.command.split(' ')[1]]());
  const guard = createGuard({ rules, approvals: { onAsk } }).as({ id: 'ann' });
  const { marks, sent } = await marked(guard, [...Object.keys(answers), 'once', 'always']);
  expect(marks).toEqual(['once', 'always', 'once', 'always']);
  expect(onAsk).toHaveBeenCalledTimes(6);
  expect(onAsk.mock.calls[0][0]).toMatchObject({ user: { id: 'ann' }, tool: 'Bash', rule: 'marks' });
  expect(sent).not.toContain('secret chat');
});

test('an onAsk that takes too long denies', async () => {
  const { marks, texts } = await marked(
    createGuard({ rules, approvals: { onAsk: () => new Promise(() => {}), timeoutMs: 50 } }),
    ['a'],
  );
  expect([marks, texts[0]]).toEqual([[], expect.stringContaining('no answer came within 50 ms')]);
});

test('an approval covers what was asked about, and never a denial', async () => {
  const [workspace, onAsk] = [freshWorkspace(), vi.fn().mockReturnValueOnce('session').mockReturnValue(false)];
  const steps = ['rm -rf docs', 'rm -rf docs src', 'rm -rf tests; cat .env'].map((command) => bash(command));
  await runSession(workspace, createGuard({ approvals: { onAsk } }), { steps });
  expect(['docs', 'src', 'tests'].map((name) => existsSync(workspace.path(name)))).toEqual([false, true, true]);
  expect(onAsk).toHaveBeenCalledTimes(2);
});

test("approving one path does not approve the next that a rule of the user's covers", async () => {
  const [workspace, onAsk] = [freshWorkspace(), vi.fn().mockReturnValueOnce('session').mockReturnValue(false)];
  const guard = createGuard({ rules: [{ id: 'notes', path: '*.md', decision: 'ask' }], approvals: { onAsk } });
  await runSession(workspace, guard, { steps: [bash('touch a.md'), bash('touch a.md'), bash('touch a.md b.md')] });
  expect([onAsk.mock.calls.length, existsSync(workspace.path('b.md'))]).toEqual([2, false]);
});

test("onAsk's approval does not skip the host's own permissions", async () => {
  expect(
    (await marked(createGuard({ rules, approvals: { onAsk: () => true } }), ['a'], { allowedTools: [] })).marks,
  ).toEqual([]);
});

test.each([
  ['only the SDK asks', []],
  ['a rule asks too', rules],
])('onAsk answers permission requests, once a call, where %s', async (_, rules) => {
  const onAsk = vi.fn(({ input }) => (input.command.includes('always') ? 'session' : input.command.includes('yes')));
  const guard = createGuard({ rules, approvals: { onAsk, permissionRequests: true } });
  const { marks } = await marked(guard, ['yes', 'no', 'yes', 'always', 'always'], { allowedTools: [] });
  expect(marks).toEqual(['yes', 'yes', 'always', 'always']);
  expect(onAsk).toHaveBeenCalledTimes(4);
});
