// The user's functions, which the engine calls by number.
import type { NativeGuard } from '../binding.js';
import { messageOf } from './native.js';

export type Callback = (argument: unknown, options?: { signal: AbortSignal }) => unknown;
type Request = { callback: number; argument: unknown; limitMs?: number };
interface OfCall {
  sessionId?: unknown;
  toolUseId?: unknown;
}

/** A call that began under an earlier policy may still need that one's functions. */
const KEPT_POLICIES = 16;

/**
 * The engine's hold on a function is hidden from the garbage collector, so one that closes over its own guard would keep
 * it for ever. The engine therefore holds them weakly, and the guards that come from one policy hold them here.
 */
const functionsOf = new WeakMap<NativeGuard, Callback[][]>();

/** The signals of the hooks that are waiting for the engine. */
const waiting = new Map<string, AbortSignal>();
const keyOf = ({ sessionId, toolUseId }: OfCall): string => JSON.stringify([sessionId, toolUseId]);

export function keep(guard: NativeGuard, callbacks: Callback[]): NativeGuard {
  const kept = functionsOf.get(guard) ?? [];
  kept.unshift(callbacks);
  kept.splice(KEPT_POLICIES);
  functionsOf.set(guard, kept);
  return guard;
}

/** For a guard that is made from another. */
export function derived(from: NativeGuard, guard: NativeGuard): NativeGuard {
  functionsOf.set(guard, functionsOf.get(from) ?? []);
  return guard;
}

export function untilAborted<T>(work: T | PromiseLike<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new Error('the call was aborted'));
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort, { once: true });
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener('abort', abort));
  });
}

/** Waits for the engine's answer on a call. If `signal` aborts, so does any question about that call. */
export async function awaiting<T>(
  guard: NativeGuard,
  answer: Promise<T>,
  call?: OfCall,
  signal?: AbortSignal,
): Promise<T> {
  const key = call && signal && keyOf(call);
  if (key) waiting.set(key, signal);
  // This also keeps the guard, and so its functions, until the engine is done.
  const done = (): unknown => [guard, key && waiting.get(key) === signal && waiting.delete(key)];
  answer.then(done, done);
  return untilAborted(answer, signal);
}

/** Only what can be an answer is passed on, so that a sink may return whatever its driver does. */
function answerOf(value: unknown): string {
  try {
    return `{"value":${JSON.stringify(value ?? null) ?? '{}'}}`;
  } catch {
    return '{"value":{}}';
  }
}

async function ask(callback: Callback | undefined, argument: unknown, limitMs: number): Promise<unknown> {
  if (!callback) throw new Error('its policy has been replaced');
  // A sink and a Redis client take no options, and may read a second argument as something else.
  if (typeof argument !== 'object' || Array.isArray(argument)) return callback(argument);
  const ofHook = waiting.get(keyOf(argument as OfCall));
  const signal = AbortSignal.any([AbortSignal.timeout(limitMs), ...(ofHook ? [ofHook] : [])]);
  return untilAborted(callback(argument, { signal }), ofHook);
}

export function dispatcher(callbacks: WeakRef<Callback[]>): (request: Request) => Promise<string> {
  return async ({ callback, argument, limitMs }) => {
    const called = callbacks.deref()?.[callback];
    try {
      if (limitMs !== undefined) return answerOf(await ask(called, argument, limitMs));
      await called?.(argument);
      return '';
    } catch (error) {
      if (limitMs === undefined) process.emitWarning(`hookwall: onEvent failed: ${messageOf(error)}`);
      return JSON.stringify({ error: messageOf(error) });
    }
  };
}
