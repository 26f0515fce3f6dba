// The stop gate, context, transcript copies, back-off and the listener.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createGuard, gateStop } from 'hookwall';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { bash, call, delegate, read, write } from './support/calls.mjs';
import { MODS_OFF } from './support/leaks.mjs';
import { recordsOf } from './support/records.mjs';
import { appTools, fire, freshWorkspace, runSession } from './support/sessions.mjs';

/** A guard, and what its listener has been told of one type. */
function listening(policy) {
  const events = [];
  const guard = createGuard({ ...policy, onEvent: (event) => events.push(event) });
  return { guard, heard: (type) => events.filter((event) => event.type === type) };
}

const lastSent = ({ requests }) => JSON.stringify(requests.at(-1).messages);
const count = (text, part) => text.split(part).length - 1;

describe('the stop gate', () => {
  test('sends the agent back until the files, the command and the function all agree', async () => {
    const workspace = freshWorkspace();
    const check = ({ message }) => message === 'all done' || 'Say "all done".';
    const { guard, heard } = listening({ stop: { files: ['report.md'], run: ['grep', 'tested', 'report.md'], check } });
    const report = (text) => bash(`echo ${text} > report.md`);
    const run = await runSession(workspace, guard, {
      steps: ['a', report('draft'), 'b', report('tested'), 'c', 'all done', 'extra'],
    });
    expect(lastSent(run)).toMatch(/must exist: report.md.*`grep tested report.md` failed.*Say \\"all done/);
    expect(run.told).not.toContain('extra');
    expect(heard('stop')).toMatchObject([{ gate: 'passed' }]);
  });

  test('gives up at its cap though calls come between, and starts afresh at the next prompt', async () => {
    const { guard, heard } = listening({ stop: { files: ['never'], maxBlocks: 2 } });
    const steps = Array(10)
      .fill([bash('true'), 'finished'])
      .flat();
    const run = await runSession(freshWorkspace(), guard, { steps, prompt: ['go', 'again'] });
    expect(run.results).toHaveLength(6);
    expect(heard('stop')).toMatchObject([{ gate: 'gave-up' }, { gate: 'gave-up' }]);
  });

  test("runs its command in the root with the agent's variables, and shows a bounded, redacted end of the output", async () => {
    vi.stubEnv('HOST_ONLY', 'host');
    onTestFinished(() => vi.unstubAllEnvs());
    const workspace = freshWorkspace({ 'check.sh': 'seq 200000; cat .env; echo "[$HOST_ONLY|$GIVEN]"; exit 1' });
    const guard = createGuard({ stop: { run: ['sh', 'check.sh'], maxBlocks: 1 } });
    const run = await runSession(workspace, guard, { env: { GIVEN: 'agent' }, steps: [bash('cd src')] });
    expect(lastSent(run)).toMatch(/200000.*API_KEY=\[REDACTED:API_KEY\].*\[\|agent\]/);
    expect(run.sent).not.toContain('190000');
    expect(run.sent).not.toContain(workspace.key);
  });

  test.each([
    [{ run: ['sleep', '600'], timeoutMs: 100 }, 'did not end within 100 ms'],
    [{ run: ['no-such-program'] }, 'could not be started'],
    [{ check: () => Promise.reject(new Error('offline')) }, 'The check failed: offline'],
  ])('does not pass on %j', async (stop, reason) => {
    const output = await fire(createGuard({ stop }), 'Stop', { cwd: freshWorkspace().root });
    expect(output).toEqual({ decision: 'block', reason: expect.stringContaining(reason) });
  });

  test('gateStop() gates a subagent', async () => {
    const workspace = freshWorkspace();
    const hooks = { SubagentStop: [{ hooks: [gateStop({ files: ['found.md'] })] }] };
    const subagents = { look: ['nothing yet', write(workspace.path('found.md'))] };
    await runSession(workspace, undefined, { options: { hooks }, steps: [delegate('look')], subagents });
    expect(workspace.read('found.md')).toBe('written\n');
  });

  test('refuses a command under a tenant or the OS sandbox, which it would escape', () => {
    const stop = { run: ['npm', 'test'] };
    expect(() => createGuard({ stop }).as({ id: 'ann', tenant: 'a', root: '/app' })).toThrow('policy.stop.run');
    expect(() => createGuard({ stop, sandbox: { os: true } })).toThrow('policy.stop.run');
    expect(() => createGuard({ stop }).protect({ sandbox: { enabled: true } })).toThrow('policy.stop.run');
  });
});

test('context is given once at the start and again after compaction, before which the transcript is copied', async () => {
  const workspace = freshWorkspace();
  const transcripts = join(workspace.home, 'copies');
  const { guard, heard } = listening({ context: 'Mind the zebra.', transcripts });
  const run = await runSession(workspace, guard, {
    prompt: ['first', 'second', '/compact', 'third'],
    steps: [`The key is ${workspace.key}.`, 'two', 'a summary', 'three'],
  });
  const conversations = [run.requests[0], run.requests[1], run.requests.at(-1)].map(({ messages }) =>
    JSON.stringify(messages),
  );
  expect(conversations.map((text) => count(text, 'Mind the zebra.'))).toEqual([1, 1, 1]);
  expect(conversations[2]).toContain('a summary');

  const copy = join(transcripts, readdirSync(transcripts)[0]);
  const records = JSON.stringify(recordsOf(copy));
  expect(records).toContain('The key is [REDACTED:API_KEY].');
  expect(records).not.toContain(workspace.key);
  expect([statSync(copy).mode & 0o777, heard('subagent'), heard('error')]).toEqual([0o600, [], []]);
});

test('a tool that keeps failing gets advice and growing waits, until it works', async () => {
  const outcomes = [false, false, false, true, false];
  const flaky = () => (outcomes.shift() ? 'fine' : Promise.reject(new Error('busy')));
  const guard = createGuard({ backoff: { tools: ['mcp__app__*'], firstMs: 10, maxMs: 30 } });
  const run = await runSession(freshWorkspace(), guard, {
    options: { mcpServers: appTools({ flaky: [{}, flaky] }) },
    steps: [...outcomes.map(() => call('mcp__app__flaky', {})), bash('exit 1')],
  });
  expect(
    [...lastSent(run).matchAll(/will wait (\d+) ms\. (\w+)/g)].map(([, wait, advice]) => `${wait} ${advice}`),
  ).toEqual(['10 Retry', '20 Retry', '30 Stop', '10 Retry']);
});

describe('the listener', () => {
  test("gets every verdict, each subagent's result, and a summary at the stop", async () => {
    const workspace = freshWorkspace();
    workspace.write({ 'app.log': workspace.key });
    const { guard, heard } = listening();
    await runSession(workspace, guard.as({ id: 'ann' }), {
      steps: [bash('cat .env'), bash('sleep 0.05; exit 1'), read(workspace.path('app.log')), delegate('look')],
      subagents: { look: [bash('ls'), `found ${workspace.key}`] },
    });
    expect(heard('verdict').map(({ tool, subagent, verdict }) => [tool, verdict.decision, subagent])).toEqual([
      ['Bash', 'deny', undefined],
      ['Bash', 'pass', undefined],
      ['Read', 'pass', undefined],
      ['Agent', 'pass', undefined],
      ['Bash', 'pass', 'general-purpose'],
    ]);
    expect(heard('subagent')).toMatchObject([{ result: 'found [REDACTED:API_KEY]' }]);
    const tools = { Bash: { calls: 3, denied: 1, failures: 1 }, Read: { calls: 1, redactions: 1 } };
    expect(heard('stop')).toMatchObject([{ user: { id: 'ann' }, summary: { calls: 5, passed: 4, denied: 1, tools } }]);
    expect(heard('stop')[0].summary.tools.Bash.durationMs).toBeGreaterThan(0);
  });

  test('gets the summary of a turn that was ended for a secret', async () => {
    const workspace = freshWorkspace();
    workspace.write({ 'app.log': workspace.key });
    const { guard, heard } = listening();
    await runSession(workspace, guard, { options: MODS_OFF, steps: [bash('cat app.log missing')] });
    expect([heard('error').length, heard('stop')]).toMatchObject([1, [{ summary: { calls: 1, failures: 1 } }]]);
  });

  test('gets the summary of a turn that the API broke off', async () => {
    const { guard, heard } = listening();
    const steps = [bash('ls'), ...Array(5).fill(() => Promise.reject(new Error('refused')))];
    await expect(runSession(freshWorkspace(), guard, { steps })).rejects.toThrow('refused');
    expect(heard('stop')).toMatchObject([{ summary: { calls: 1 } }]);
  });

  test('gets notifications', async () => {
    const { guard, heard } = listening();
    await fire(guard, 'Notification', { message: 'Waiting', notification_type: 'idle' });
    await expect.poll(() => heard('notification')).toMatchObject([{ message: 'Waiting', kind: 'idle' }]);
  });

  test('does not stop the agent by throwing', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const guard = createGuard({ onEvent: () => Promise.reject(new Error('offline')) });
    expect((await runSession(freshWorkspace(), guard, { steps: [bash('echo ran')] })).texts).toEqual(['ran']);
    expect(warn).toHaveBeenCalledWith('hookwall: onEvent failed: offline');
  });
});
