// Each harness's wire format, written apart from the adapters: how it sends a call, and what it makes of an answer.

const claudesCall = ({ hookSpecificOutput: own }) => ({
  decision: own?.permissionDecision === 'allow' ? undefined : own?.permissionDecision,
  reason: own?.permissionDecisionReason,
  input: own?.updatedInput,
});
const usual = (name, { session, cwd, tool, input }) => ({
  hook_event_name: name,
  session_id: session,
  cwd,
  tool_name: tool,
  tool_input: input,
});
const patch = (path) => `*** Begin Patch\n*** Delete File: ${path}\n*** End Patch\n`;
const copilots = { asks: true, shown: (answer) => answer.modifiedResult?.textResultForLlm };
const openCodes = { heard: (answer) => answer, named: true };

export const FORMATS = {
  claude: {
    asks: true,
    shell: (command) => ['Bash', { command }],
    read: (file_path) => ['Read', { file_path }],
    change: (file_path) => ['Write', { file_path, content: 'A=1' }],
    opening: (call) => ['PreToolUse', { ...usual('PreToolUse', call), tool_use_id: call.id }],
    ending: (call, stdout) => [
      'PostToolUse',
      { ...usual('PostToolUse', call), tool_use_id: call.id, tool_response: { stdout } },
    ],
    heard: claudesCall,
    shown: (answer) => answer.hookSpecificOutput?.updatedToolOutput.stdout,
  },
  codex: {
    shell: (command) => ['Bash', { command }],
    read: (path) => ['view_image', { path }],
    change: (path) => ['apply_patch', { command: patch(path) }],
    opening: (call) => ['PreToolUse', { ...usual('PreToolUse', call), turn_id: 't', tool_use_id: call.id }],
    ending: (call, tool_response) => [
      'PostToolUse',
      { ...usual('PostToolUse', call), turn_id: 't', tool_use_id: call.id, tool_response },
    ],
    heard: claudesCall,
    shown: (answer) => answer.decision && answer.reason,
  },
  gemini: {
    shell: (command) => ['run_shell_command', { command }],
    read: (file_path) => ['read_file', { file_path }],
    change: (file_path) => ['write_file', { file_path, content: 'A=1' }],
    opening: (call) => ['BeforeTool', { ...usual('BeforeTool', call), timestamp: 'now' }],
    ending: (call, llmContent) => [
      'AfterTool',
      { ...usual('AfterTool', call), timestamp: 'now', tool_response: { llmContent } },
    ],
    heard: ({ decision, reason, hookSpecificOutput }) => ({ decision, reason, input: hookSpecificOutput?.tool_input }),
    shown: (answer) => answer.decision && answer.reason,
  },
  copilot: {
    ...copilots,
    named: true,
    shell: (command) => ['bash', { command }],
    read: (path) => ['view', { path }],
    change: (path) => ['apply_patch', patch(path)],
    opening: ({ session, cwd, tool, input }) => [
      'preToolUse',
      { sessionId: session, cwd, toolName: tool, toolArgs: input },
    ],
    ending: (call, textResultForLlm) => [
      'postToolUse',
      { ...FORMATS.copilot.opening(call)[1], toolResult: { textResultForLlm } },
    ],
    heard: (answer) => ({
      decision: answer.permissionDecision,
      reason: answer.permissionDecisionReason,
      input: answer.modifiedArgs,
    }),
  },
  'copilot-as-claude': {
    ...copilots,
    env: { COPILOT_CLI: '1' },
    shell: (command) => ['Bash', { command }],
    read: (path) => ['Read', { path }],
    change: (path) => ['Write', { path, file_text: 'A=1' }],
    opening: (call) => ['PreToolUse', { ...usual('PreToolUse', call), timestamp: 'now' }],
    ending: (call, text_result_for_llm) => [
      'PostToolUse',
      { ...usual('PostToolUse', call), timestamp: 'now', tool_result: { text_result_for_llm } },
    ],
    heard: claudesCall,
  },
  'opencode-1': {
    ...openCodes,
    shell: (command) => ['bash', { command }],
    read: (filePath) => ['read', { filePath }],
    change: (path) => ['apply_patch', { patchText: patch(path) }],
    opening: ({ session, id, cwd, tool, input }) => [
      'tool.execute.before',
      { cwd, input: { tool, sessionID: session, callID: id, args: input } },
    ],
    ending: (call, output) => ['tool.execute.after', { ...FORMATS['opencode-1'].opening(call)[1], output: { output } }],
    shown: (answer) => answer.output?.output,
  },
  'opencode-2': {
    ...openCodes,
    asks: true,
    shell: (command) => ['shell', { command }],
    read: (path) => ['read', { path }],
    change: (path) => ['write', { path, content: 'A=1' }],
    opening: ({ session, ...call }) => ['execute.before', { ...call, sessionID: session }],
    ending: ({ session, ...call }, text) => [
      'execute.after',
      { ...call, sessionID: session, result: { content: [{ type: 'text', text }] } },
    ],
    shown: (answer) => answer.output?.content[0].text,
  },
  cursor: {
    shell: (command) => ['Shell', { command, cwd: '' }],
    read: (file_path) => ['Read', { file_path }],
    change: (file_path) => ['Delete', { file_path }],
    opening: (call) => [
      'preToolUse',
      { ...usual('preToolUse', call), conversation_id: call.session, cursor_version: '2', workspace_roots: [call.cwd] },
    ],
    ending: (call, tool_output) => [
      'postToolUse',
      { ...FORMATS.cursor.opening(call)[1], hook_event_name: 'postToolUse', tool_output },
    ],
    heard: (answer) => ({
      decision: answer.permission === 'allow' ? undefined : answer.permission,
      reason: answer.agent_message,
      input: answer.updated_input,
    }),
  },
};
