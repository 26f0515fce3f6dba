// Sessions of the real SDK under a guard, and events for calling a guard's hooks directly.
import { createSdkMcpServer, query, tool } from '@anthropic-ai/claude-agent-sdk';
import { runScriptedAgent } from 'hookwall/testing';
import { onTestFinished } from 'vitest';
import { makeWorkspace } from './workspace.mjs';

const TOOLS = ['Agent', 'Bash', 'Edit', 'Glob', 'Grep', 'Monitor', 'Read', 'Skill', 'Write', 'mcp__app'];

/** A workspace that lasts for the current test. */
export function freshWorkspace(files) {
  const workspace = makeWorkspace(files);
  onTestFinished(workspace.remove);
  return workspace;
}

/** The `mcpServers` option for tools named `mcp__app__<name>`, each given as `[shape, handler]`. */
export function appTools(tools) {
  const define = ([name, [shape, handler]]) =>
    tool(name, name, shape, async (input) => ({ content: [{ type: 'text', text: String(await handler(input)) }] }));
  return { app: createSdkMcpServer({ name: 'app', tools: Object.entries(tools).map(define) }) };
}

/**
 * Runs a session in which the host allows every tool, so that only the guard, if any, stops a call.
 * `sent` is all that the model received, `texts` each call's result, and `rules` the rule that each result names.
 */
export async function runSession({ root, home }, guard, { options, ...agent }) {
  const run = await runScriptedAgent(query, {
    cwd: root,
    home,
    protect: guard && ((plain) => guard.protect(plain)),
    options: { allowedTools: TOOLS, ...options },
    ...agent,
  });
  if (run.error) throw run.error;
  const texts = run.results.map((result) => result.text);
  const rules = texts.map((text) => text?.match(/\[hookwall (\S+)\]/)?.[1]);
  return { ...run, texts, rules, sent: JSON.stringify(run.requests), told: JSON.stringify(run.messages) };
}

/** Gives one event to a guard's hook for it. */
export const fire = (guard, hook_event_name, fields) =>
  guard.hooks[hook_event_name][0].hooks[0]({ hook_event_name, session_id: 'session', cwd: '/app', ...fields });

/** The PreToolUse answer to a call: `{}` if it may run. */
export async function before(guard, { name, input }, tool_use_id = crypto.randomUUID(), fields = {}) {
  const output = await fire(guard, 'PreToolUse', { tool_name: name, tool_input: input, tool_use_id, ...fields });
  return output.hookSpecificOutput ?? {};
}
