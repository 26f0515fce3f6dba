// Events as the SDK sends them, and the hooks that answer them.

let calls = 0;

export const before = ({ root }, { tool, input }, session = 'bench') => ({
  hook_event_name: 'PreToolUse',
  session_id: session,
  transcript_path: '/dev/null',
  cwd: root,
  permission_mode: 'default',
  tool_name: tool,
  tool_input: input,
  tool_use_id: `toolu_${calls++}`,
});

export const after = (event, stdout) => ({
  ...event,
  hook_event_name: 'PostToolUse',
  tool_response: { stdout, stderr: '', interrupted: false },
});

export const bash = (command) => ({ tool: 'Bash', input: { command } });

/** One function for all of a guard's hooks. A guard that has failed answers quickly, so that ends the benchmark. */
export function hookOf({ hooks }) {
  const options = { signal: new AbortController().signal };
  return async (event) => {
    const output = await hooks[event.hook_event_name][0].hooks[0](event, event.tool_use_id, options);
    const reason = output.stopReason ?? output.hookSpecificOutput?.permissionDecisionReason;
    if (reason?.includes('[hookwall failure]')) throw new Error(reason);
    return output;
  };
}

export const decisionOf = (output) => output.hookSpecificOutput?.permissionDecision ?? 'pass';
