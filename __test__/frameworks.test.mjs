// One suite through each real framework, against a scripted model. The tools only note what they were asked to do.

import { Command, MemorySaver } from '@langchain/langgraph';
import * as agents from '@openai/agents';
import * as ai6 from 'ai';
import * as ai7 from 'ai7';
import { createGuard } from 'hookwall';
import { guardTools as forVercel } from 'hookwall/ai';
import { guardMiddleware } from 'hookwall/langchain';
import { guardTools as forOpenAI } from 'hookwall/openai-agents';
import { createAgent, FakeToolCallingModel, tool as langchainTool } from 'langchain';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { makeWorkspace } from './support/workspace.mjs';

const workspace = makeWorkspace();
afterAll(workspace.remove);
const guardOf = (policy) => createGuard({ root: workspace.root, home: workspace.home, ...policy });
const schema = z.object({ command: z.string() });

/** Each runs one call of a `bash` tool, and returns all that the model was then sent. `approves` answers an ask. */
const vercel =
  (ai, more) =>
  async ({ guard, command, act, approves }) => {
    const prompts = [];
    const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
    const doGenerate = async ({ prompt }) => {
      const call = { type: 'tool-call', toolCallId: 'one', toolName: 'bash', input: JSON.stringify({ command }) };
      const isFirst = prompts.push(prompt) === 1;
      const finishReason = { unified: isFirst ? 'tool-calls' : 'stop' };
      return { content: [isFirst ? call : { type: 'text', text: 'done' }], finishReason, usage, warnings: [] };
    };
    const model = { specificationVersion: 'v3', provider: 'script', modelId: 'script', supportedUrls: {}, doGenerate };
    const messages = [{ role: 'user', content: 'go' }];
    // Wrapped anew for each run, as a server would for each request.
    const run = () => {
      const tools = forVercel({ bash: ai.tool({ inputSchema: schema, execute: act }) }, { guard });
      return ai.generateText({ model, tools, messages, stopWhen: ai.stepCountIs(3), ...more });
    };
    const first = await run();
    const request = first.content.find((part) => part.type === 'tool-approval-request');
    if (request) {
      const answer = { type: 'tool-approval-response', approvalId: request.approvalId, approved: approves() };
      messages.push(...first.response.messages, { role: 'tool', content: [answer] });
      await run();
    }
    return JSON.stringify(prompts.slice(1));
  };

async function runOpenAI(tools, call, approves) {
  const inputs = [];
  const done = {
    type: 'message',
    role: 'assistant',
    status: 'completed',
    content: [{ type: 'output_text', text: 'done' }],
  };
  const getResponse = async ({ input }) => ({
    usage: new agents.Usage(),
    output: [inputs.push(structuredClone(input)) === 1 ? { callId: 'one', status: 'completed', ...call } : done],
  });
  const [agent, runner] = [
    new agents.Agent({ name: 'a', model: { getResponse }, tools }),
    new agents.Runner({ tracingDisabled: true }),
  ];
  const { interruptions, state } = await runner.run(agent, 'go');
  for (const item of interruptions) approves() ? state.approve(item) : state.reject(item);
  if (interruptions.length > 0) await runner.run(agent, await agents.RunState.fromString(agent, state.toString()));
  return JSON.stringify(inputs.slice(1));
}

const FRAMEWORKS = {
  'Vercel AI SDK 6': vercel(ai6),
  'Vercel AI SDK 7': vercel(ai7),
  'OpenAI Agents': ({ guard, command, act, approves }) => {
    const errorFunction = (_, error) => error.message;
    const bash = agents.tool({ name: 'bash', description: 'Runs', parameters: schema, execute: act, errorFunction });
    const call = { type: 'function_call', name: 'bash', arguments: JSON.stringify({ command }) };
    return runOpenAI(forOpenAI([bash], { guard }), call, approves);
  },
  "OpenAI Agents' shell": ({ guard, command, act, approves }) => {
    const run = async ({ commands }) => ({
      output: [{ stdout: await act({ command: commands[0] }), stderr: '', outcome: { type: 'exit', exitCode: 0 } }],
    });
    const call = { type: 'shell_call', action: { commands: [command] } };
    return runOpenAI(forOpenAI([agents.shellTool({ shell: { run } })], { guard }), call, approves);
  },
  async LangChain({ guard, command, act, approves }) {
    const agent = createAgent({
      model: new FakeToolCallingModel({ toolCalls: [[{ id: 'one', name: 'bash', args: { command } }], []] }),
      tools: [langchainTool(act, { name: 'bash', description: 'Runs', schema })],
      middleware: [guardMiddleware({ guard })],
      checkpointer: new MemorySaver(),
    });
    const config = { configurable: { thread_id: crypto.randomUUID() } };
    let state = await agent.invoke({ messages: [{ role: 'user', content: 'go' }] }, config);
    if (state.__interrupt__) {
      state = await agent.invoke(
        new Command({ resume: { decisions: [{ type: approves() ? 'approve' : 'reject' }] } }),
        config,
      );
    }
    return JSON.stringify(state.messages.slice(2));
  },
};

describe.each(Object.entries(FRAMEWORKS))('%s', (_, run) => {
  test('a denied call does not run, and the model is told why', async () => {
    const act = vi.fn();
    expect(await run({ guard: guardOf(), command: 'cat .env', act })).toContain('[hookwall secret.read]');
    expect(act).not.toHaveBeenCalled();
  });

  test.each([true, false])("an ask goes to the framework's own approval, which says %s", async (answer) => {
    const [act, approves] = [vi.fn(async () => 'gone'), vi.fn(() => answer)];
    await run({ guard: guardOf(), command: 'rm -rf src', act, approves });
    expect([approves.mock.calls.length, act.mock.calls.length]).toEqual([1, Number(answer)]);
  });

  test.each([
    ['result', async () => `using ${workspace.key}`],
    ['error', () => Promise.reject(new Error(`using ${workspace.key}`))],
  ])('its %s is redacted, and the call is judged once', async (_, act) => {
    const events = [];
    const sent = await run({ guard: guardOf({ onEvent: (event) => events.push(event.type) }), command: 'make', act });
    expect(sent).toContain('using [REDACTED:API_KEY]');
    expect(sent).not.toContain(workspace.key);
    await expect.poll(() => events).toEqual(['verdict', 'result']);
  });
});

test.each([ai6, ai7])("each part of a Vercel tool's stream is redacted (%#)", async (ai) => {
  async function* act() {
    yield `first ${workspace.key}`;
    yield `last ${workspace.key}`;
  }
  expect(await vercel(ai)({ guard: guardOf(), command: 'make', act })).toContain('last [REDACTED:API_KEY]');
  const { bash } = forVercel({ bash: { execute: act } }, { guard: guardOf() });
  expect((await bash.execute({ command: 'make' }, { toolCallId: 'one' }).next()).value).toBe(
    'first [REDACTED:API_KEY]',
  );
});

test("Vercel's toolApproval cannot wave an ask through by saying nothing", async () => {
  const act = vi.fn();
  const sent = await vercel(ai7, { toolApproval: () => undefined })({ guard: guardOf(), command: 'rm -rf src', act });
  expect([sent, act.mock.calls]).toEqual([expect.stringContaining('destroy.work'), []]);
});

test("OpenAI's editor is judged as a patch", async () => {
  const editor = { createFile: vi.fn(), updateFile: vi.fn(), deleteFile: vi.fn() };
  const apply = (operation) =>
    runOpenAI(forOpenAI([agents.applyPatchTool({ editor })], { guard: guardOf() }), {
      type: 'apply_patch_call',
      operation,
    });
  expect(await apply({ type: 'delete_file', path: '.env' })).toContain('secret.write');
  await apply({ type: 'create_file', path: 'src/new.ts', diff: '+export {};\n' });
  expect([editor.deleteFile.mock.calls.length, editor.createFile.mock.calls.length]).toEqual([0, 1]);
});

describe('guard.before() and guard.after()', () => {
  test.each([
    ['deny', 'readFile', { path: '.env' }],
    ['deny', 'grep', { pattern: 'API_KEY', glob: '.env*' }],
    ['deny', 'write_file', { file_path: '.env', content: '' }],
    ['deny', 'exec_command', { cmd: 'cat credentials', workdir: '~/.aws' }],
    ['ask', 'write_file', { path: '../notes.txt', content: '' }],
    ['ask', 'delete', { file_path: 'src' }],
    ['pass', 'edit_file', { file_path: 'src/index.ts', old_string: 'a', new_string: 'b' }],
    ['pass', 'weather', { city: 'Oslo' }],
  ])('%s: %s %j', async (decision, tool, input) => {
    expect((await guardOf().before({ tool, input })).decision).toBe(decision);
  });

  test('rules know a tool by its standard name, and can rewrite its input', async () => {
    const guard = guardOf({ rules: [{ id: 'short', tool: 'Bash', clamp: { timeout: 5 } }] });
    const clearance = await guard.before({ tool: 'run_command', input: { command: 'ls', timeout: 9 } });
    expect(clearance).toMatchObject({ decision: 'pass', input: { command: 'ls', timeout: 5 } });
  });

  test('an output without a secret is the same object, and what cannot be checked is not passed on', async () => {
    const [call, output, circular] = [{ tool: 'weather', input: {} }, { at: new Date() }, {}];
    circular.self = circular;
    expect(await guardOf().after(call, output)).toBe(output);
    await expect(guardOf().after(call, circular)).rejects.toThrow(/circular/i);
    expect(await guardOf().before({ tool: 'bash', input: circular })).toMatchObject({ decision: 'deny' });
  });
});
