// Which guard and event each of hookwall's outputs came from. An output holds only a reason, and a failed test wants more.
import type { NativeGuard } from '../../binding.js';
import type { HookInput, Verdict } from '../../index.js';
import { witness } from '../hooks.js';

const origins = new WeakMap<object, { event: HookInput; guard: NativeGuard }>();
witness.see = (output, event, guard): void => void origins.set(output, { event, guard });

export function eventBehind(output: unknown): HookInput | undefined {
  return origins.get(output as object)?.event;
}

/** Judges the call again, so it is for failures only. A matcher cannot wait, so a slow verdict is left out. */
export function verdictBehind(output: unknown): Verdict | undefined {
  const origin = origins.get(output as object);
  if (origin?.event.hook_event_name !== 'PreToolUse' && origin?.event.hook_event_name !== 'PreSkillShellCommand') {
    return undefined;
  }
  const { tool_name, tool_input, cwd } = origin.event;
  try {
    const verdict = origin.guard.check(tool_name, tool_input, cwd) as Verdict | Promise<Verdict>;
    if (!('then' in verdict)) return verdict;
    verdict.catch(() => {});
  } catch {
    // The event is malformed, which the output's own reason says.
  }
  return undefined;
}
