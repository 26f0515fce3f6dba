// What a long-running service with many users needs: live and per-user policy, approvals, and a result for each call.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { createGuard } from 'hookwall';
import { matchers, postToolUse, preToolUse, runHooks, runScriptedAgent } from 'hookwall/testing';
import { describe, expect, test, vi } from 'vitest';
import { bash, call } from './support/calls.mjs';
import { recordsOf } from './support/records.mjs';
import { appTools, freshWorkspace, runSession } from './support/sessions.mjs';
import { madeUp } from './support/workspace.mjs';

expect.extend(matchers);
const PACKAGE = JSON.stringify(join(import.meta.dirname, '..'));
const noPublish = { id: 'no-publish', command: 'npm publish', decision: 'deny' };
const run = (guard, command) => guard.check('Bash', { command });
const made = (policy) => createGuard({ root: '/made-up/app', home: '/made-up', ...policy });

describe('guard.update()', () => {
  test('reaches a running session at its next call, and keeps its memory', async () => {
    const [workspace, guard] = [freshWorkspace(), createGuard()];
    const tighten = () => {
      guard.update({ rules: [noPublish], stop: { files: ['none'], maxBlocks: 1 } });
      return bash('npm publish -h');
    };
    const steps = [bash('mkdir mine && echo 1 > mine/a.ts'), tighten, bash('rm -r mine')];
    const { rules, sent } = await runSession(workspace, guard.as({ id: 'ann' }), { steps });
    expect(rules).toEqual([undefined, 'no-publish', undefined]);
    expect(sent).toContain('These files must exist');
  });

  test('throws for a wrong policy, and leaves the old one', async () => {
    const guard = made({ rules: [noPublish] });
    expect(() => guard.update({ rulez: [] })).toThrow(/rulez/);
    expect(() => guard.update({ root: '/elsewhere' })).toThrow(/policy\.root: it cannot change/);
    expect(await run(guard, 'npm publish')).toDeny('no-publish');
    guard.update({});
    expect(await run(guard, 'npm publish')).toPass();
  });

  test('keeps the log, the listener and added secrets, and closes on a user whose role has gone', async () => {
    const [{ path }, onEvent] = [freshWorkspace(), vi.fn()];
    const guard = made({ audit: { file: path('log') }, onEvent, roles: { admin: {} } });
    const admin = guard.as({ id: 'ada', role: 'admin' });
    guard.addSecret('LEASE', madeUp('lease'));
    await runHooks(guard.hooks, preToolUse('Bash', { command: 'ls' }));
    guard.update({ rules: [{ id: 'own', check: () => ({ decision: 'deny' }) }] });
    expect(await runHooks(guard.hooks, preToolUse('Bash', { command: 'ls' }))).toDeny('own');
    expect((await run(admin, 'ls')).reason).toMatch(/unknown role `admin`/);
    expect(await guard.redact(madeUp('lease'))).toBe('[REDACTED:LEASE]');
    expect(new Set(recordsOf(path('log')).map((record) => record.policy)).size).toBe(2);
    await expect.poll(() => onEvent.mock.calls.filter(([{ type }]) => type === 'verdict').length).toBe(2);
  });
});

describe("a user's own policy", () => {
  const base = made({ rules: [noPublish], network: { allow: ['*.example.com'] }, secrets: { files: ['a.txt'] } });

  test('tightens the base policy for that user alone, also after an update', async () => {
    const guard = made({ network: { allow: ['*.example.com'] }, secrets: { files: ['a.txt'] } });
    const ann = guard.as(
      { id: 'ann' },
      {
        rules: [{ id: 'no-make', command: 'make', decision: 'ask' }],
        overrides: { git: 'deny' },
        network: { allow: ['api.example.com'] },
        secrets: { files: ['b.txt'] },
      },
    );
    const commands = ['make', 'git push -f', 'curl www.example.com', 'cat b.txt', 'cat a.txt'];
    const decisions = (one) => Promise.all(commands.map(async (command) => (await run(one, command)).decision));
    expect(await decisions(ann)).toEqual(['ask', 'deny', 'deny', 'deny', 'deny']);
    expect(await decisions(guard)).toEqual(['pass', 'ask', 'pass', 'pass', 'deny']);
    guard.update({ rules: [noPublish] });
    expect([await run(ann, 'npm publish'), await run(ann, 'make')]).toMatchObject([
      { rule: 'no-publish' },
      { rule: 'no-make' },
    ]);
  });

  test('cannot replace a base rule by taking its id', async () => {
    const own = { rules: [{ id: 'no-publish', command: 'true', decision: 'ask' }] };
    expect(await run(base.as({ id: 'ann' }, own), 'npm publish')).toDeny('no-publish');
  });

  test.each([
    { preset: 'none' },
    { mode: 'observe' },
    { secrets: false },
    { secrets: { except: ['.env'] } },
    { overrides: { 'git.discard': 'off' } },
    { overrides: { 'secret.read': 'ask' } },
    { rules: [{ id: 'mine', exempt: 'no-publish' }] },
    { rules: [{ id: 'mine', set: { command: 'true' } }] },
    { rules: [{ id: 'mine', check: () => {} }] },
    { network: { allow: ['other.test'] } },
    { network: { allow: ['*'] } },
    { network: { otherwise: 'ask' } },
    { tools: { arguments: { Bash: { command: 'text' } } } },
    { sandbox: { write: ['/'] } },
    { redact: { except: { '*': 'token' } } },
    { stop: { run: ['true'] } },
  ])('cannot hold %j', (own) => expect(() => base.as({ id: 'ann' }, own)).toThrow(/^hookwall: policy/));
});

test("a role's rules are added to the base rules, and waive one only by naming it", async () => {
  const roles = {
    dev: { rules: [{ id: 'x', command: 'make', decision: 'ask' }] },
    ci: { rules: [{ id: 'x', exempt: 'no-publish' }] },
  };
  const guard = made({ rules: [noPublish], roles });
  expect(await run(guard.as({ id: 'a', role: 'dev' }), 'npm publish')).toDeny('no-publish');
  expect(await run(guard.as({ id: 'a', role: 'ci' }), 'npm publish')).toPass('no-publish');
});

test('a secret that is added for one tenant is unknown to another', async () => {
  const [guard, own, shared] = [made(), 'plum-fig-own-77', 'plum-fig-all-88'];
  const [acme, globex] = ['acme', 'globex'].map((tenant) => guard.as({ id: 'a', tenant, root: `/made-up/${tenant}` }));
  acme.addSecret('ACME_KEY', own);
  guard.addSecret('SHARED', shared);
  expect(await acme.redact(`${own} ${shared}`)).toBe('[REDACTED:ACME_KEY] [REDACTED:SHARED]');
  expect(await globex.redact(`${own} ${shared}`)).toBe(`${own} [REDACTED:SHARED]`);
  expect(await run(globex, `echo ${own}`)).toPass();
});

test('a rule in observe mode is reported and changes nothing, while the rest is enforced', async () => {
  const rules = [
    { ...noPublish, mode: 'observe' },
    { id: 'lenient', exempt: 'secret', set: { command: 'true' }, mode: 'observe' },
    { id: 'asked', check: () => ({ decision: 'ask' }), mode: 'observe' },
  ];
  const verdict = await run(made({ rules }), 'npm publish');
  expect(verdict).toMatchObject({
    decision: 'pass',
    observed: [{ rule: 'no-publish', decision: 'deny' }, { rule: 'asked' }],
  });
  expect(verdict.updatedInput).toBeUndefined();
  expect(await run(made({ rules }), 'cat .env')).toDeny('secret.read');
});

test("redact.except spares one tool's field, but no other and no known secret", async () => {
  const [workspace, token, other] = [freshWorkspace(), madeUp('confirm'), madeUp('other')];
  const reply = (confirm_token) => [{}, () => JSON.stringify({ confirm_token, api_token: other })];
  const mcpServers = appTools({ plan: reply(token), leak: reply(workspace.key), view: reply(token) });
  const guard = createGuard({
    redact: { except: { mcp__app__plan: 'confirm_token', mcp__app__leak: 'confirm_token' } },
  });
  const steps = ['view', 'leak', 'plan'].map((name) => call(`mcp__app__${name}`, {}));
  const { texts, sent } = await runSession(workspace, guard, { options: { mcpServers }, steps });
  expect(texts.map((text) => text.includes(token))).toEqual([false, false, true]);
  for (const secret of [other, workspace.key]) expect(sent).not.toContain(secret);
});

describe('onAsk', () => {
  const push = bash('git push --force nowhere main; echo ran');

  test('names the approver for the log, and has a message for the model; each call gets a result', async () => {
    const [workspace, events] = [freshWorkspace(), []];
    workspace.write({ 'app.log': workspace.key });
    const answers = [
      { approve: true, by: 'ann', message: 'Just once.' },
      { approve: false, by: 'bob', message: 'Not on Friday.' },
    ];
    const onAsk = vi.fn(() => answers.shift());
    const guard = createGuard({
      approvals: { onAsk },
      audit: { file: workspace.path('log') },
      onEvent: (event) => events.push(event),
    });
    const { sent } = await runSession(workspace, guard, { steps: [push, push, bash('cat app.log; exit 1')] });
    expect(sent).toMatch(/Just once\..*Not on Friday\./s);
    expect(recordsOf(workspace.path('log')).flatMap((record) => record.approval?.by ?? [])).toEqual(['ann', 'bob']);
    expect(events.filter(({ type }) => type === 'result')).toMatchObject([
      {
        toolUseId: onAsk.mock.calls[0][0].toolUseId,
        outcome: 'success',
        approval: { outcome: 'approved', by: 'ann' },
        durationMs: expect.any(Number),
      },
      { outcome: 'denied', approval: { outcome: 'refused', by: 'bob' } },
      { outcome: 'failure', redacted: ['API_KEY'] },
    ]);
    expect(events.find(({ type }) => type === 'stop').summary).toMatchObject({ calls: 3, asked: 2, passed: 1 });
  });

  test("'defer' ends the query, and the call runs once it is resumed and approved", async () => {
    const [workspace, answers] = [freshWorkspace(), ['defer', true]];
    const guard = createGuard({ approvals: { onAsk: () => answers.shift() } });
    const first = await runSession(workspace, guard, { steps: [bash('git push -f nowhere main; touch ran')] });
    expect([first.messages.at(-1).terminal_reason, existsSync(workspace.path('ran'))]).toEqual([
      'tool_deferred',
      false,
    ]);
    await runSession(workspace, guard, { options: { resume: first.messages[0].session_id } });
    expect([answers, existsSync(workspace.path('ran'))]).toEqual([[], true]);
  });

  test('is told when its answer is no longer wanted, and a late yes is not logged as one', async () => {
    const [{ path }, hook] = [freshWorkspace(), new AbortController()];
    const onAsk = (_, { signal }) =>
      new Promise((resolve) => {
        signal.addEventListener('abort', () => setTimeout(resolve, 20, true));
        hook.abort();
      });
    const { hooks } = made({ approvals: { onAsk }, audit: { file: path('log') } });
    expect(await hooks.PreToolUse[0].hooks[0](preToolUse('Bash', push.input), 'id', hook)).toDeny();
    await expect.poll(() => existsSync(path('log')) && recordsOf(path('log'))).toMatchObject([{ verdict: 'deny' }]);
  });

  test('the SDK cuts no hook off before its own deadline', () => {
    const timeoutMs = 7 * 24 * 3600 * 1000;
    expect(made({ stop: { files: ['a'], timeoutMs } }).hooks.Stop[0].timeout * 1000).toBeGreaterThan(2 * timeoutMs);
    expect(() => made({ stop: { files: ['a'], timeoutMs: timeoutMs + 1 } })).toThrow(/stop.timeoutMs: at most/);
  });

  test('canUseTool is not told that there is nobody to ask', async () => {
    const canUseTool = vi.fn(async () => ({ behavior: 'deny', message: 'no' }));
    await runSession(freshWorkspace(), createGuard(), { options: { canUseTool }, steps: [push] });
    expect(canUseTool.mock.calls[0][2].decisionReason).toMatch(/It needs approval\.$/);
  });
});

describe('counts', () => {
  const limits = [{ max: 2, per: 'month' }];

  test('of two applications stay apart in the default file, and start from those stored there', async () => {
    const script = `const { hooks } = require(${PACKAGE}).createGuard({ limits: ${JSON.stringify(limits)} });
      hooks.PreToolUse[0].hooks[0]({ hook_event_name: 'PreToolUse', cwd: __dirname, tool_name: 'Bash', tool_input: { command: 'ls' } })
        .then((output) => console.log(output.hookSpecificOutput?.permissionDecision ?? 'pass'));`;
    const { home, path } = freshWorkspace({
      'a/package.json': '{}',
      'a/main.cjs': script,
      'b/package.json': '{}',
      'b/main.cjs': script,
    });
    const shared = createGuard({ limits, counters: { file: join(home, '.local/state/hookwall/counters.db') } });
    await runHooks(shared.hooks, preToolUse('Bash', { command: 'ls' }));
    await shared.close();
    const start = (app) =>
      spawnSync(process.execPath, [path(`${app}/main.cjs`)], { env: { HOME: home }, encoding: 'utf8' }).stdout.trim();
    expect(['a', 'a', 'b', 'b'].map(start)).toEqual(['pass', 'deny', 'pass', 'deny']);
  });

  test("in ':memory:' make no file", async () => {
    const { hooks } = made({ limits, counters: { file: ':memory:' } });
    const next = async () => (await runHooks(hooks, preToolUse('Bash', { command: 'ls' }))).decision;
    expect([await next(), await next(), await next(), existsSync(':memory:')]).toEqual(['pass', 'pass', 'deny', false]);
  });
});

test('a listener that closes over its own options does not keep the agent alive', () => {
  const script = `
    const { protect } = require(${PACKAGE});
    const agents = Array.from({ length: 20 }, () => {
      const options = protect({}, { onEvent: () => options.cwd });
      return new WeakRef(options);
    });
    setTimeout(() => (gc(), setTimeout(() => (gc(), console.log(agents.filter((agent) => agent.deref()).length)), 20)), 20);`;
  const { home } = freshWorkspace();
  const { stdout } = spawnSync(process.execPath, ['--expose-gc', '-e', script], {
    cwd: home,
    env: { HOME: home },
    encoding: 'utf8',
  });
  expect(Number.parseInt(stdout, 10)).toBeLessThan(2);
});

describe('a policy that would match nothing', () => {
  const rule = (condition) => ({ rules: [{ id: 'mine', decision: 'deny', ...condition }] });

  test.each([
    [{ command: 'npm\u00a0publish ' }, 'Bash', { command: 'npm publish' }],
    [{ command: 'npm pub\u200blish' }, 'Bash', { command: 'npm publish' }],
    [{ tool: 'Bash ' }, 'Bash', { command: 'ls' }],
    [{ path: 'db/old ' }, 'Read', { file_path: '/made-up/app/db/old/a' }],
    [{ path: 'cafe\u0301' }, 'Read', { file_path: '/made-up/app/caf\u00e9/a' }],
    [{ path: 'caf\u00e9' }, 'Read', { file_path: '/made-up/app/cafe\u0301/a' }],
  ])('works as it reads: %j', async (condition, tool, input) => {
    expect(await made(rule(condition)).check(tool, input)).toDeny('mine');
  });

  test.each([
    [rule({ path: 'db\\old' }), /rules\[0\]\.path: .*backslash/],
    [{ secrets: { files: ['my\u00a0keys'] } }, /secrets\.files: .*no-break space/],
    [{ roles: { a: rule({ command: 'git push \u2014force' }) } }, /roles\.a\.rules\[0\]\.command: .*dash/],
    [{ tools: { arguments: { mine: { '*': 'command' } } } }, /matches no argument/],
  ])('is refused: %j', (policy, message) => expect(() => made(policy)).toThrow(message));

  test('a key that is given twice is refused, and a glob in tools.arguments works', async () => {
    const { path } = freshWorkspace({ 'twice.json': '{ "rules": [],\n"rules": [] }' });
    expect(() => createGuard(path('twice.json'))).toThrow(/`rules` is given again on line 2/);
    expect(
      await made({ tools: { arguments: { 'mcp__ops__*': { line: 'command' } } } }).check('mcp__ops__x', {
        line: 'cat .env',
      }),
    ).toDeny();
  });
});

describe('the testing kit', () => {
  test('takes a rule id whole', async () => {
    const guard = made({
      rules: [{ ...noPublish, id: 'no-publish-beta', reason: 'Unlike no-publish, this is for tags.' }],
    });
    for (const result of [
      await run(guard, 'npm publish'),
      await runHooks(guard.hooks, preToolUse('Bash', { command: 'npm publish' })),
    ]) {
      expect(result).not.toDeny('no-publish');
      expect(result).toDeny('no-publish-beta');
      expect(result).toDeny('for tags');
    }
  });

  test('gives a resumed session new call ids', async () => {
    const { root: cwd, home } = freshWorkspace();
    const play = (more) =>
      runScriptedAgent(query, {
        cwd,
        home,
        steps: [bash(`echo ${more ? 2 : 1}`)],
        options: { allowedTools: ['Bash'], ...more },
      });
    const second = await play({ resume: (await play()).messages[0].session_id });
    expect(second.results).toMatchObject([{ text: '2' }]);
  });
});

test('a result of a call that another hook refuses says so', async () => {
  const events = [];
  const { hooks } = made({ onEvent: (event) => events.push(event) });
  const { tool_name, tool_use_id, ...event } = postToolUse('Bash', { command: 'ls' }, '');
  await runHooks(hooks, preToolUse('Bash', { command: 'ls' }, { tool_use_id }));
  await runHooks(hooks, { ...event, hook_event_name: 'PostToolBatch', tool_calls: [{ tool_name, tool_use_id }] });
  await expect.poll(() => events.at(-1)).toMatchObject({ type: 'result', toolUseId: tool_use_id, outcome: 'refused' });
});
