// Is only compiled.
import { type HookCallback, type HookInput, type Options, query } from '@anthropic-ai/claude-agent-sdk';
import { createGuard, protect, protectSecrets } from 'hookwall';
import * as kit from 'hookwall/testing';

declare const handWritten: HookCallback;
declare const hooks: NonNullable<Options['hooks']>;

const call = kit.preToolUse('Bash', { command: 'ls' }, { cwd: '/srv/app' });
export const events: HookInput[] = [
  call,
  kit.preSkillShellCommand('ls'),
  kit.postToolUse('Read', { file_path: '/a' }, 'text'),
  kit.postToolUseFailure('Bash', { command: 'false' }, 'Exit code 1'),
  kit.postToolBatch([call]),
  kit.userPromptSubmit('hello'),
  kit.userPromptExpansion('status'),
  kit.permissionRequest('mcp__db__query', { sql: 'SELECT 1' }),
  kit.stop(),
  kit.subagentStop(),
  kit.sessionStart(),
  kit.preCompact(),
  kit.notification('waiting'),
];

// @ts-expect-error Read takes file_path
kit.preToolUse('Read', { path: '/a' });

for (const subject of [handWritten, hooks, protectSecrets(), createGuard().hooks, protect().hooks]) {
  await kit.runHooks(subject, call);
}

const run = await kit.runScriptedAgent(query, { cwd: '/tmp/a', protect, options: { hooks }, steps: ['hi'] });
export const results: string[] = run.messages.flatMap((message) => (message.type === 'result' ? message.subtype : []));
