// Hooks on one event as the SDK runs them: chosen by matcher, all at once, and the strictest decision wins.
import { messageOf } from '../native.js';
import { type AnyEvent, DECISIONS, failure, isMisspelling, type Reading, readOutput } from './reading.js';

type AnyHook = (input: never, toolUseID: string | undefined, options: { signal: AbortSignal }) => unknown;

interface AnyMatcher {
  matcher?: string | undefined;
  hooks: readonly AnyHook[];
  /** In seconds. */
  timeout?: number | undefined;
  onFailure?: 'block' | 'continue' | undefined;
}

/** What the SDK would do with an event. */
export interface HookRun extends Omit<Reading, 'failed'> {
  /** What each hook that matched returned, in the order of registration. */
  outputs: unknown[];
}

interface Answer extends Reading {
  output?: unknown;
}

/** The field that a matcher is tested against, where that is not `tool_name`. */
const MATCHED_FIELD: Record<string, string> = {
  Notification: 'notification_type',
  PreCompact: 'trigger',
  SessionStart: 'source',
  SubagentStart: 'agent_type',
  SubagentStop: 'agent_type',
  UserPromptExpansion: 'command_name',
};
const BLOCKABLE = /^(PreToolUse|PreSkillShellCommand|PermissionRequest|UserPrompt.*)$/;
const TIMED_OUT: unique symbol = Symbol('timed out');

function matches(matcher: string | undefined, event: AnyEvent, problems: string[]): boolean {
  const subject: unknown = Reflect.get(event, MATCHED_FIELD[event.hook_event_name] ?? 'tool_name');
  if (!matcher || matcher === '*' || typeof subject !== 'string') return true;
  const miss = (why: string): false => {
    problems.push(`The matcher '${matcher}' does not match ${subject}: ${why}`);
    return false;
  };
  if (/^[\w\s|,-]+$/.test(matcher)) {
    const names = matcher.split(/[|,]/).map((name) => name.trim().replace(/^Task$/, 'Agent'));
    return names.includes(subject) || (names.some((name) => isMisspelling(name, subject)) && miss('case counts'));
  }
  try {
    if (new RegExp(matcher).test(subject)) return true;
  } catch {
    return miss('it is not a valid regex');
  }
  return matcher.startsWith(`${subject}(`) && miss('a matcher sees only the name, unlike a permission rule');
}

async function ask(hook: AnyHook, { timeout, onFailure }: AnyMatcher, event: AnyEvent): Promise<Answer> {
  const controller = new AbortController();
  const late = new Promise((resolve) => controller.signal.addEventListener('abort', () => resolve(TIMED_OUT)));
  const timer = timeout === undefined ? undefined : setTimeout(() => controller.abort(), timeout * 1000);
  let answer: Answer;
  try {
    // Each hook gets its own copy, so that changing the event has no more effect than it has in the SDK.
    const copy = JSON.parse(JSON.stringify(event));
    const output = await Promise.race([late, hook(copy as never, copy.tool_use_id, { signal: controller.signal })]);
    answer = output === TIMED_OUT ? failure([`it took over ${timeout} s`]) : { ...readOutput(output, event), output };
  } catch (error) {
    answer = failure([`it threw: ${messageOf(error)}`]);
  } finally {
    clearTimeout(timer);
  }
  const blocks = answer.failed && (onFailure === 'block' || controller.signal.aborted);
  return blocks && BLOCKABLE.test(event.hook_event_name) ? { ...answer, decision: 'deny' } : answer;
}

/** Runs one hook, or all of a `hooks` option, on an event. */
export async function runHooks<Event extends AnyEvent>(
  hooks: AnyHook | { readonly [event: string]: readonly AnyMatcher[] | undefined },
  event: Event,
): Promise<HookRun> {
  const name = event.hook_event_name;
  const registered = typeof hooks === 'function' ? { [name]: [{ hooks: [hooks] }] } : hooks;
  const problems = Object.keys(registered)
    .filter((key) => isMisspelling(key, name))
    .map((key) => `The hooks under '${key}' never run; write '${name}'`);
  const chosen = (registered[name] ?? []).filter((entry: AnyMatcher) => matches(entry.matcher, event, problems));

  const asked = chosen.flatMap((entry) => entry.hooks.map((hook) => ask(hook, entry, event)));
  const finished: Answer[] = [];
  for (const pending of asked) void pending.then((answer) => finished.push(answer));
  const answers = await Promise.all(asked);

  /** Rewrites are not chained: the last to finish wins. */
  function rewrite<Key extends 'updatedInput' | 'updatedToolOutput'>(key: Key): Answer[Key] {
    const rewrites = finished.map((answer) => answer[key]).filter((value) => value !== undefined);
    if (rewrites.length > 1) problems.push(`${rewrites.length} hooks set ${key}; only the last to finish counts`);
    return rewrites.at(-1);
  }
  const decision = DECISIONS.findLast((one) => answers.some((answer) => answer.decision === one)) ?? 'pass';
  return {
    decision,
    reason: answers.find((answer) => answer.decision === decision)?.reason,
    updatedInput: rewrite('updatedInput'),
    updatedToolOutput: rewrite('updatedToolOutput'),
    additionalContext: answers.flatMap((answer) => answer.additionalContext ?? []).join('\n') || undefined,
    problems: [...problems, ...answers.flatMap((answer) => answer.problems)],
    outputs: answers.map((answer) => answer.output),
  };
}
