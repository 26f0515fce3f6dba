// One builder for each event that hookwall handles. The last argument overrides any field.
import { randomUUID } from 'node:crypto';
import type * as Types from '../../index.js';

type Fields<Event> = Partial<Omit<Event, 'hook_event_name'>>;

// The SDK sends more than hookwall reads, and a hook that is typed by the SDK insists on it.
type SkillShellEvent = Types.PreSkillShellCommandHookInput<'Bash'> & {
  command_name: string;
  command_source: string;
  invoked_by: 'user' | 'claude';
};
type BatchedCall = Types.BatchedCall & { tool_input: unknown };
type BatchEvent = Omit<Types.PostToolBatchHookInput, 'tool_calls'> & { tool_calls: BatchedCall[] };
type ExpansionEvent = Types.UserPromptExpansionHookInput & {
  expansion_type: 'slash_command' | 'mcp_prompt';
  command_args: string;
  prompt: string;
};
type StopEvent = Types.StopHookInput & { stop_hook_active: boolean };
type SubagentStopEvent = Types.SubagentStopHookInput & {
  stop_hook_active: boolean;
  agent_id: string;
  agent_type: string;
  agent_transcript_path: string;
};
type SessionStartEvent = Types.SessionStartHookInput & { source: 'startup' | 'resume' | 'clear' | 'compact' };
type CompactEvent = Types.PreCompactHookInput & { trigger: 'manual' | 'auto'; custom_instructions: string | null };
type NotificationEvent = Types.NotificationHookInput & { notification_type: string };

/** The folder does not exist, so a test depends on nobody's files unless it gives a `cwd`. */
const COMMON = {
  session_id: 'test-session',
  transcript_path: '/made-up/transcript.jsonl',
  cwd: '/made-up/project',
  permission_mode: 'default',
};

/** Each call has an id of its own, since logs and counters take a repeated one for a retry. */
function call<Tool, Input>(tool: Tool, input: Input): { tool_name: Tool; tool_input: Input; tool_use_id: string } {
  return { tool_name: tool, tool_input: input, tool_use_id: `toolu_${randomUUID()}` };
}

/** A tool is about to run. */
export function preToolUse<Tool extends string>(
  tool: Tool,
  input: Types.ToolInput<Tool>,
  fields: Fields<Types.PreToolUseHookInput<NoInfer<Tool>>> = {},
): Types.PreToolUseHookInput<Tool> {
  return { hook_event_name: 'PreToolUse', ...COMMON, ...call(tool, input), ...fields };
}

/** A shell command inside a skill or slash command is about to run. */
export function preSkillShellCommand(command: string, fields: Fields<SkillShellEvent> = {}): SkillShellEvent {
  const origin = { command_name: 'skill', command_source: 'projectSettings', invoked_by: 'user' } as const;
  const shell = call('Bash' as const, { command });
  return { hook_event_name: 'PreSkillShellCommand', ...COMMON, ...shell, ...origin, ...fields };
}

/** A tool has succeeded. For Bash and Read, text is wrapped in the shape that the tool returns. */
export function postToolUse<Tool extends string>(
  tool: Tool,
  input: Types.ToolInput<Tool>,
  response: unknown,
  fields: Fields<Types.PostToolUseHookInput<NoInfer<Tool>>> = {},
): Types.PostToolUseHookInput<Tool> {
  const tool_response = typeof response === 'string' ? responseOf(tool, input, response) : response;
  return { hook_event_name: 'PostToolUse', ...COMMON, ...call(tool, input), tool_response, ...fields };
}

function responseOf(tool: string, input: object, text: string): unknown {
  if (tool === 'Bash') return { stdout: text, stderr: '', interrupted: false };
  if (tool !== 'Read') return text;
  const lines = text.split('\n').length;
  const filePath = (input as Types.ReadInput).file_path;
  return { type: 'text', file: { filePath, content: text, numLines: lines, startLine: 1, totalLines: lines } };
}

/** A tool has failed. */
export function postToolUseFailure<Tool extends string>(
  tool: Tool,
  input: Types.ToolInput<Tool>,
  error: string,
  fields: Fields<Types.PostToolUseFailureHookInput<NoInfer<Tool>>> = {},
): Types.PostToolUseFailureHookInput<Tool> {
  return { hook_event_name: 'PostToolUseFailure', ...COMMON, ...call(tool, input), error, ...fields };
}

/** The results of these calls, which may be `postToolUse` events, are about to go to the model. */
export function postToolBatch(
  calls: readonly (Partial<BatchedCall> & { tool_name: string })[],
  fields: Fields<BatchEvent> = {},
): BatchEvent {
  const tool_calls = calls.map(({ tool_name, tool_input = {}, tool_use_id, tool_response }) => ({
    ...call(tool_name, tool_input),
    ...(tool_use_id && { tool_use_id }),
    tool_response,
  }));
  return { hook_event_name: 'PostToolBatch', ...COMMON, tool_calls, ...fields };
}

/** A prompt is about to be sent. */
export function userPromptSubmit(
  prompt: string,
  fields: Fields<Types.UserPromptSubmitHookInput> = {},
): Types.UserPromptSubmitHookInput {
  return { hook_event_name: 'UserPromptSubmit', ...COMMON, prompt, ...fields };
}

/** The slash command of this name is about to be expanded. */
export function userPromptExpansion(name: string, fields: Fields<ExpansionEvent> = {}): ExpansionEvent {
  const command = { expansion_type: 'slash_command', command_name: name, command_args: '' } as const;
  return { hook_event_name: 'UserPromptExpansion', ...COMMON, ...command, prompt: `/${name}`, ...fields };
}

/** The SDK wants approval for a call. */
export function permissionRequest<Tool extends string>(
  tool: Tool,
  input: Types.ToolInput<Tool>,
  fields: Fields<Types.PermissionRequestHookInput<NoInfer<Tool>>> = {},
): Types.PermissionRequestHookInput<Tool> {
  return { hook_event_name: 'PermissionRequest', ...COMMON, tool_name: tool, tool_input: input, ...fields };
}

/** The agent wants to stop. */
export function stop(fields: Fields<StopEvent> = {}): StopEvent {
  return { hook_event_name: 'Stop', ...COMMON, stop_hook_active: false, ...fields };
}

/** A subagent wants to stop. */
export function subagentStop(fields: Fields<SubagentStopEvent> = {}): SubagentStopEvent {
  const agent = {
    agent_id: 'test-agent',
    agent_type: 'general-purpose',
    agent_transcript_path: '/made-up/agent.jsonl',
  };
  return { hook_event_name: 'SubagentStop', ...COMMON, stop_hook_active: false, ...agent, ...fields };
}

/** A session starts, or starts again after compaction. */
export function sessionStart(fields: Fields<SessionStartEvent> = {}): SessionStartEvent {
  return { hook_event_name: 'SessionStart', ...COMMON, source: 'startup', ...fields };
}

/** The conversation is about to be compacted. */
export function preCompact(fields: Fields<CompactEvent> = {}): CompactEvent {
  return { hook_event_name: 'PreCompact', ...COMMON, trigger: 'auto', custom_instructions: null, ...fields };
}

/** The SDK has something to tell the user. */
export function notification(message: string, fields: Fields<NotificationEvent> = {}): NotificationEvent {
  return { hook_event_name: 'Notification', ...COMMON, message, notification_type: 'idle_prompt', ...fields };
}
