import { existsSync } from 'node:fs';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { createGuard, protect } from 'hookwall';
import { runScriptedAgent, startScriptedModel } from 'hookwall/testing';
import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { bash } from './support/calls.mjs';
import { makeWorkspace } from './support/workspace.mjs';

const workspace = makeWorkspace();
const cwd = workspace.root;
afterAll(workspace.remove);
afterEach(() => vi.unstubAllEnvs());

const options = { allowedTools: ['Bash', 'Agent'] };

test('a guarded agent does its work, and the model never sees the secret', async () => {
  const run = await runScriptedAgent(query, { cwd, options, protect, steps: [bash('cat .env'), bash('touch made')] });
  expect(run.error).toBeUndefined();
  expect(run.results).toMatchObject([{ isError: true, text: expect.stringContaining('secret') }, { isError: false }]);
  expect(existsSync(workspace.path('made'))).toBe(true);
  expect(JSON.stringify(run.requests)).not.toContain(workspace.key);
});

test('without a guard the same script shows the secret', async () => {
  const run = await runScriptedAgent(query, { cwd, options, steps: [bash('cat .env')] });
  expect(run.results[0].text).toContain(workspace.key);
});

const unguarded = { preset: 'none' };
test.each([
  ['options that are already protected', () => ({ options: protect({ ...options, cwd }, unguarded) })],
  [
    'a spread of process.env',
    () => ({ options: { ...options, env: { ...process.env, ANTHROPIC_AUTH_TOKEN: 'host-' } } }),
  ],
  [
    'a protect function that adds it',
    () => ({ options, protect: (given) => createGuard(unguarded).protect({ ...given, env: process.env }) }),
  ],
])('nothing of this process reaches the agent through %s', async (_, setUp) => {
  vi.stubEnv('HOST_ONLY', 'host-value');
  vi.stubEnv('ANTHROPIC_API_KEY', 'host-key');
  vi.stubEnv('ANTHROPIC_BASE_URL', 'host-url');
  const run = await runScriptedAgent(query, { cwd, ...setUp(), env: { GIVEN: 'yes' }, steps: [bash('env')] });
  const [{ text }] = run.results;
  expect(text).toContain('GIVEN=yes');
  expect(text).not.toContain('=host-');
  expect(text).not.toContain(process.env.HOME);
});

test('follow-up prompts share a session', async () => {
  const run = await runScriptedAgent(query, { cwd, prompt: ['first', 'second'], steps: ['one', 'two'] });
  const results = run.messages.filter((message) => message.type === 'result');
  expect(results.map((message) => message.result)).toEqual(['one', 'two']);
  expect(results[1].session_id).toBe(results[0].session_id);
});

test('a subagent follows its own script', async () => {
  const run = await runScriptedAgent(query, {
    cwd,
    options,
    steps: [{ name: 'Agent', input: { description: 'Look', prompt: 'look around', run_in_background: false } }],
    subagents: { 'look around': [bash('echo inside'), 'seen'] },
  });
  expect(run.results.map((result) => result.text)).toEqual([expect.stringContaining('seen'), 'inside']);
});

test('a step that throws is the error of the run', async () => {
  const run = await runScriptedAgent(query, { cwd, steps: [() => Promise.reject(new Error('no such turn'))] });
  expect(run.error.message).toBe('no such turn');
});

test('a session that never ends is aborted', async () => {
  const run = await runScriptedAgent(query, { cwd, timeoutMs: 200, steps: [() => new Promise(() => {})] });
  expect(run.error.message).toContain('did not finish within 200 ms');
});

test('the model works by itself', async () => {
  const model = await startScriptedModel({ steps: ['hello'] });
  const env = { HOME: workspace.home, ...model.env };
  const messages = [];
  for await (const message of query({ prompt: 'hi', options: { cwd, env } })) messages.push(message);
  await model.close();
  expect(messages.at(-1).result).toBe('hello');
});
