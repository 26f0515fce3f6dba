import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { createGuard, gateStop, protectSecrets, redactOutput, screenPrompts } from 'hookwall';
import * as kit from 'hookwall/testing';
import { afterAll, describe, expect, test } from 'vitest';
import { makeWorkspace } from './support/workspace.mjs';

const { runHooks } = kit;
expect.extend(kit.matchers);
const workspace = makeWorkspace();
const cwd = workspace.root;
afterAll(workspace.remove);

const bash = (command) => kit.preToolUse('Bash', { command });
const specific = (fields, hookEventName = 'PreToolUse') => ({ hookSpecificOutput: { hookEventName, ...fields } });
const decide = (permissionDecision, permissionDecisionReason = 'because') =>
  specific({ permissionDecision, permissionDecisionReason });
const returning = (output) => async () => output;
const deny = returning(decide('deny'));
const throwing = () => Promise.reject(new Error('broken'));
const onCall = (...hooks) => ({ PreToolUse: [{ hooks }] });

describe('builders', () => {
  test.each([
    bash('ls'),
    kit.preSkillShellCommand('ls'),
    kit.postToolUse('Bash', { command: 'ls' }, 'a.txt'),
    kit.postToolUseFailure('Bash', { command: 'false' }, 'Exit code 1'),
    kit.postToolBatch([kit.postToolUse('Read', { file_path: '/a' }, 'text'), { tool_name: 'Glob' }]),
    kit.userPromptSubmit('hello'),
    kit.userPromptExpansion('status'),
    kit.permissionRequest('Bash', { command: 'ls' }),
    kit.stop(),
    kit.subagentStop(),
    kit.sessionStart(),
    kit.preCompact(),
    kit.notification('waiting'),
  ])('the engine reads $hook_event_name', async (event) => {
    expect(await createGuard().hooks.PreToolUse[0].hooks[0](event)).toEqual({});
  });

  test('fields are overridden, and each call has its own id', () => {
    expect(kit.preToolUse('Bash', { command: 'ls' }, { cwd: '/a' }).cwd).toBe('/a');
    expect(bash('ls').tool_use_id).not.toBe(bash('ls').tool_use_id);
  });

  test("text takes the shape of the tool's response", async () => {
    const event = kit.postToolUse('Read', { file_path: '/a' }, `key ${workspace.key}`, { cwd });
    const run = await runHooks(redactOutput(), event);
    expect(run).toPass();
    expect(run.updatedToolOutput.file.content).toBe('key [REDACTED:API_KEY]');
  });
});

describe('matchers', () => {
  test('a rule id, text or a regex narrows them', async () => {
    const verdict = await createGuard().check('Bash', { command: 'cat .env; git push -f' }, { cwd });
    for (const subject of [verdict, await protectSecrets()(bash('cat .env'))]) {
      for (const expected of ['secret.read', 'secret file', /\.env/g]) expect(subject).toDeny(expected);
      expect(subject).not.toDeny('git.force-push');
      expect(subject).not.toAsk();
      expect(subject).not.toPass();
    }
  });

  test('toPass can name the rule that was waived', async () => {
    const guard = createGuard({ overrides: { git: 'off' } });
    expect(await guard.check('Bash', { command: 'git push -f' }, { cwd })).toPass('git.force-push');
    expect(await guard.check('Bash', { command: 'git push' }, { cwd })).not.toPass('git.force-push');
  });

  test('a blocked prompt, stop, request or batch counts as denied', async () => {
    expect(await screenPrompts({ block: ['exploit'] })(kit.userPromptSubmit('an exploit'))).toDeny();
    expect(await gateStop({ files: ['report.md'] })(kit.stop())).toDeny('report.md');
    expect(specific({ decision: { behavior: 'deny', message: 'no' } }, 'PermissionRequest')).toDeny('no');
    expect(
      await redactOutput()(kit.postToolBatch([{ tool_name: 'Bash', tool_response: workspace.key }], { cwd })),
    ).toDeny();
  });

  test('a call that passed shows its effects when it should not have', async () => {
    const output = await protectSecrets()(bash('cat .env.example'));
    expect(() => expect(output).toDeny()).toThrow(
      /Expected deny, but got pass.*read +\/made-up\/project\/\.env\.example/s,
    );
  });

  test('a promise is not mistaken for an empty output', () => {
    expect(() => expect(deny()).toPass()).toThrow('Await it');
  });

  test.each([
    [undefined, 'return {}'],
    [specific({ permissionDecision: 'deny' }, 'preToolUse'), "hookEventName is 'preToolUse', not 'PreToolUse'"],
    [{ hookSpecificOutput: { permissionDecision: 'deny' } }, 'hookEventName is undefined'],
    [decide('deny', null), 'permissionDecisionReason is null'],
    [decide('modify'), "permissionDecision is 'modify'"],
    [{ decision: 'deny' }, "decision is 'deny'"],
    [{ permissionDecision: 'deny' }, 'ignored at the top level'],
    [specific({ permission_decision: 'deny' }), 'write permissionDecision'],
    [specific({ permissionDecision: 'deny' }, 'PostToolUse'), 'ignored on PostToolUse'],
    [{ ...decide('deny'), async: true }, 'async: true'],
    [{ ...decide('deny'), count: 1n }, 'JSON'],
    [{ continue: false }, 'only after the tool has run'],
  ])('%o fails every assertion', (output, message) => {
    expect(() => expect(output).toDeny()).toThrow(message);
    expect(() => expect(output).toPass()).toThrow(message);
    expect(() => expect(output).not.toDeny()).toThrow(message);
  });
});

describe('runHooks', () => {
  test.each([
    ['no objection', onCall(returning({}))],
    ['a denial', onCall(deny)],
    ['a denial against an allowance', onCall(returning(decide('allow')), deny)],
    ['the older form of a denial', onCall(returning({ decision: 'block', reason: 'no' }))],
    ['a null field', onCall(returning(decide('deny', null)))],
    ['a decision at the top level', onCall(returning({ permissionDecision: 'deny' }))],
    ['a hook that throws', onCall(throwing)],
    ['one that throws and is set to block', { PreToolUse: [{ hooks: [throwing], onFailure: 'block' }] }],
    ['one that never answers', { PreToolUse: [{ hooks: [() => new Promise(() => {})], timeout: 0.05 }] }],
    ['an event in the wrong case', { preToolUse: [{ hooks: [deny] }] }],
    ...['Read, Bash', 'bash', 'Bas', '^Ba', 'Bash(touch *)'].map((matcher) => [
      `the matcher ${matcher}`,
      { PreToolUse: [{ matcher, hooks: [deny] }] },
    ]),
  ])('agrees with the SDK on %s', async (_, hooks) => {
    const file = `made-${crypto.randomUUID()}`;
    const input = { command: `touch ${file}` };
    const options = { hooks, allowedTools: ['Bash'] };
    const run = await kit.runScriptedAgent(query, { cwd, options, steps: [{ name: 'Bash', input }] });
    expect(run.error).toBeUndefined();
    const { decision } = await runHooks(hooks, kit.preToolUse('Bash', input));
    expect(decision).toBe(existsSync(workspace.path(file)) ? 'pass' : 'deny');
  });

  test('the first of the strictest gives the reason', async () => {
    const hooks = [decide('ask'), decide('deny', 'first'), decide('deny', 'second')].map(returning);
    expect(await runHooks(onCall(...hooks), bash('ls'))).toDeny('first');
  });

  test('of two rewrites the last to finish wins, and that is flagged', async () => {
    const rewrite = (command) => specific({ updatedInput: { command } });
    const run = await runHooks(
      onCall(() => sleep(0, rewrite('slow')), returning(rewrite('quick'))),
      bash('ls'),
    );
    expect(run).toMatchObject({ updatedInput: { command: 'slow' }, problems: [expect.stringContaining('2 hooks')] });
  });

  test.each([
    [{ preToolUse: [{ hooks: [deny] }] }, "write 'PreToolUse'"],
    [{ PreToolUse: [{ matcher: 'bash', hooks: [deny] }] }, 'case counts'],
    [{ PreToolUse: [{ matcher: '(', hooks: [deny] }] }, 'not a valid regex'],
    [{ PreToolUse: [{ matcher: 'Bash(ls *)', hooks: [deny] }] }, 'permission rule'],
    [onCall(throwing), 'it threw: broken'],
  ])('flags %j', async (hooks, problem) => {
    expect((await runHooks(hooks, bash('ls'))).problems).toEqual([expect.stringContaining(problem)]);
  });

  test.each(['hidden', { stdout: 'hidden' }])('flags the rewritten output %j', async (updatedToolOutput) => {
    const hook = returning(specific({ updatedToolOutput }, 'PostToolUse'));
    const run = await runHooks(hook, kit.postToolUse('Bash', { command: 'ls' }, 'shown'));
    expect(run).toMatchObject({ updatedToolOutput: undefined, problems: [expect.stringContaining('is ignored')] });
    expect(await runHooks(hook, kit.postToolUse('mcp__db__query', {}, []))).toMatchObject({ updatedToolOutput });
  });
});
