// Whatever the event, the output is one that the SDK accepts.
import { join } from 'node:path';
import { createGuard } from 'hookwall';
import { expect, test } from 'vitest';
import { fire, freshWorkspace } from './support/sessions.mjs';

const isText = (value) => typeof value === 'string' && value !== '';
const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const oneOf =
  (...values) =>
  (value) =>
    values.includes(value);
const TOP = {
  continue: oneOf(false),
  stopReason: isText,
  decision: oneOf('block'),
  reason: isText,
  systemMessage: isText,
  hookSpecificOutput: isObject,
};
const BEFORE = {
  permissionDecision: oneOf('deny', 'ask'),
  permissionDecisionReason: isText,
  updatedInput: isObject,
  additionalContext: isText,
};
const SPECIFIC = {
  PreToolUse: BEFORE,
  PreSkillShellCommand: BEFORE,
  PostToolUse: { updatedToolOutput: (value) => value !== null && value !== undefined, additionalContext: isText },
  PostToolUseFailure: { additionalContext: isText },
  UserPromptSubmit: { additionalContext: isText, suppressOriginalPrompt: oneOf(true) },
  SessionStart: { additionalContext: isText },
  PermissionRequest: {
    decision: (answer) => answer?.behavior === 'allow' || (answer?.behavior === 'deny' && isText(answer.message)),
  },
};
const misfits = (object, fields) => Object.keys(object).filter((key) => !fields[key]?.(object[key]));
/** The SDK sends the original in place of a rewritten output of another shape. */
const shapeOf = (value) => JSON.stringify(value, (_, part) => (typeof part === 'string' ? '' : part));

test.each([1, 2, 3])('seed %i', async (seed) => {
  const workspace = freshWorkspace();
  const { root, home } = workspace;
  let state = seed;
  const pick = (...choices) => {
    state = (state * 48_271) % 0x7fff_ffff;
    return choices[state % choices.length];
  };
  const text = () =>
    pick(
      'ls',
      'cat .env',
      'git reset --hard',
      "echo 'open",
      'npm publish',
      '@.env',
      'exploit',
      '.env',
      '',
      '\ud800',
      workspace.key,
    );
  const junk = () => pick(undefined, null, 0, Number.NaN, 1n, true, [], {}, [null], () => {}, text());
  const fields = {
    tool_name: () => pick('Bash', 'Bash', 'Read', 'Write', 'Grep', 'WebFetch', 'mcp__db__query'),
    tool_input: () => ({
      command: text(),
      file_path: text(),
      content: text(),
      pattern: text(),
      url: text(),
      timeout: 9e6,
    }),
    tool_response: () =>
      pick(
        { stdout: text(), stderr: text(), interrupted: false },
        { type: 'text', file: { content: text(), numLines: 1 } },
        [{ type: 'text', text: text() }],
        text(),
      ),
    tool_calls: () => [{ tool_name: 'Bash', tool_use_id: 't', tool_response: text() }],
    session_id: () => `session-${state % 50}`,
    stop_hook_active: () => pick(true, false),
    ...Object.fromEntries(['tool_use_id', 'error', 'prompt', 'command_name', 'message'].map((name) => [name, text])),
  };
  const everything = {
    audit: { sink() {} },
    prompts: { block: ['exploit'], context: 'Be brief' },
    context: 'Mind the policy',
    rules: [
      { id: 'short', tool: 'Bash', clamp: { timeout: 1000 }, context: 'Kept short' },
      {
        id: 'own',
        command: 'npm publish',
        check: () => pick({ decision: 'ask' }, { decision: 'allow' }, null, 'deny'),
      },
    ],
    approvals: { permissionRequests: true, onAsk: () => pick(true, false) },
    stop: { files: ['missing'], subagents: true },
    backoff: {},
    transcripts: join(home, 'transcripts'),
    onEvent() {},
  };
  const guards = [{}, everything, { ...everything, mode: 'observe' }].map((policy) =>
    createGuard({ root, home, ...policy }),
  );
  const answered = new Set();
  for (let round = 0; round < 1500; round++) {
    const guard = pick(...guards);
    const name = pick(...Object.keys(guard.hooks));
    const value = ([field, make]) => [field, pick(...Array(19).fill(make), junk)()];
    const event = { cwd: root, transcript_path: '', ...Object.fromEntries(Object.entries(fields).map(value)) };
    const output = await fire(guard, name, event);
    const { hookEventName = output.hookSpecificOutput ? undefined : name, ...specific } =
      output.hookSpecificOutput ?? {};
    const label = `${name} in round ${round}: ${JSON.stringify(output)}`;
    expect([hookEventName, ...misfits(output, TOP), ...misfits(specific, SPECIFIC[name] ?? {})], label).toEqual([name]);
    expect('decision' in output, label).toBe('reason' in output);
    expect('permissionDecision' in specific, label).toBe('permissionDecisionReason' in specific);
    if (specific.updatedToolOutput)
      expect(shapeOf(specific.updatedToolOutput), label).toBe(shapeOf(event.tool_response));
    for (const key of Object.keys({ ...output, ...specific })) answered.add(key);
  }
  expect([...answered]).toEqual(
    expect.arrayContaining(['permissionDecision', 'updatedInput', 'updatedToolOutput', 'continue', 'decision']),
  );
});
