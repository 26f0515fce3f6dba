import type { NativeGuard } from '../binding.js';
import type { HookInput, HookOutput } from '../index.js';
import { messageOf, native } from './native.js';

/** A hook, as the SDK calls it. It takes any event, and answers `{}` to those that it has no use for. */
export type HookCallback = (
  input: HookInput | { hook_event_name: string },
  toolUseID?: string | undefined,
  options?: { signal?: AbortSignal },
) => Promise<HookOutput>;

export interface HookMatcher {
  hooks: HookCallback[];
  onFailure?: 'block';
}

/** The SDK's `hooks` option. */
export type Hooks = { PreToolUse: [HookMatcher] } & { [Event in HookInput['hook_event_name']]?: [HookMatcher] };

/** The events that let something through when their hook fails, unless the SDK is told otherwise. */
const GATES: readonly string[] = ['PreToolUse', 'PreSkillShellCommand', 'UserPromptSubmit', 'UserPromptExpansion'];

/** The functions that make hooks, which are easily registered in place of what they return. */
export const factories: WeakSet<object> = new WeakSet();

/** `hookwall/testing` sets `see`, so that a failed assertion can show what led to an output. */
export const witness: { see?: (output: HookOutput, event: HookInput, guard: NativeGuard) => void } = {};

export function uncalled(factory: string): string {
  return `${factory} was registered as a hook. Call it, and register what it returns: ${factory}()`;
}

/** Marks a factory. Should the SDK call it as a hook, it refuses the call: an exception would let the tool run. */
export function factory<Factory extends (...options: never[]) => unknown>(name: string, make: Factory): Factory {
  const checked = (...options: never[]): unknown => {
    const event = (options[0] as { hook_event_name?: unknown } | undefined)?.hook_event_name;
    return typeof event === 'string' ? Promise.resolve(native.refuse(event, uncalled(name))) : make(...options);
  };
  factories.add(Object.defineProperty(checked, 'name', { value: name }));
  return checked as Factory;
}

function untilAborted(output: Promise<unknown>, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new Error('the call was aborted'));
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    output.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** `expected` is the event that the hook answers as if it cannot even tell which it was given. */
export function callbackOf(guard: NativeGuard, expected: string): HookCallback {
  return async (input, _toolUseID, options) => {
    let name = expected;
    try {
      const given = input.hook_event_name;
      if (typeof given !== 'string') throw new Error('the event has no hook_event_name');
      name = given;
      let output = guard.handle(name, input) as HookOutput | Promise<HookOutput>;
      if ('then' in output) {
        output = (await (options?.signal ? untilAborted(output, options.signal) : output)) as HookOutput;
      }
      witness.see?.(output, input as HookInput, guard);
      return output;
    } catch (error) {
      return guard.fail(name, messageOf(error)) as HookOutput;
    }
  };
}

export function hooksOf(guard: NativeGuard): Hooks {
  const matcher = (event: string): HookMatcher => ({
    hooks: [callbackOf(guard, event)],
    ...(GATES.includes(event) && { onFailure: 'block' }),
  });
  return Object.fromEntries(guard.events().map((event) => [event, [matcher(event)]])) as Hooks;
}
