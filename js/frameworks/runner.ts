// What the frameworks' wrappers share: the steps around one call of a tool.
import { randomUUID } from 'node:crypto';
import type { Clearance, OwnCall } from '../../index.js';
import { createGuard, type Guard } from '../guard.js';
import { messageOf } from '../native.js';

export interface FrameworkOptions {
  /** By default one with the default policy. */
  guard?: Guard | undefined;
  /** The conversation whose memory applies. By default each wrapping has one of its own. */
  sessionId?: string | undefined;
  /** The folder that the tools start in. By default the guard's root, else this process's folder. */
  cwd?: string | undefined;
}

/** A call that the guard has stopped. Its message is written for the model. */
export class Refusal extends Error {
  override name = 'Refusal';
}

/** A framework asks whether a call needs approval just before it runs it, so few wait at once. */
const MAX_WAITING = 256;

export class Runner {
  readonly #guard: Guard;
  readonly #place: Pick<OwnCall, 'sessionId' | 'cwd'>;
  /** The calls that were judged when the framework asked about approval, so that none is judged and counted twice. */
  readonly #judged = new Map<string, Clearance>();

  constructor({ guard = createGuard(), sessionId = randomUUID(), cwd }: FrameworkOptions) {
    this.#guard = guard;
    this.#place = { sessionId, cwd };
  }

  call(tool: string, input: unknown, id: string = randomUUID()): OwnCall {
    return { ...this.#place, tool, input, id };
  }

  async needsApproval(call: OwnCall): Promise<boolean> {
    const clearance = await this.#guard.before(call);
    // An answer may be long in coming, so such a call is judged again when it runs.
    if (clearance.decision === 'ask') return true;
    if (this.#judged.size >= MAX_WAITING) this.#judged.clear();
    this.#judged.set(JSON.stringify(call), clearance);
    return false;
  }

  /** The input to run with. Throws a `Refusal` unless the call passes, or asks and `isApproved`. */
  async clear(call: OwnCall, isApproved: (reason: string) => boolean): Promise<unknown> {
    const key = JSON.stringify(call);
    const { decision, reason = '', input = call.input } = this.#judged.get(key) ?? (await this.#guard.before(call));
    this.#judged.delete(key);
    if (decision === 'deny' || (decision === 'ask' && !isApproved(reason))) throw new Refusal(reason);
    return input;
  }

  /** Runs a call, and redacts what it returns or throws. `passes` picks out what is thrown to steer the framework. */
  async run<T>(call: OwnCall, act: () => T | PromiseLike<T>, passes?: (error: unknown) => boolean): Promise<T> {
    const start = performance.now();
    let output: T;
    try {
      output = await act();
    } catch (error) {
      throw passes?.(error) ? error : await this.#redacted(call, error, start);
    }
    return this.#guard.after(call, output, { durationMs: performance.now() - start });
  }

  /** The same for a call that yields its output in parts. */
  async *stream<T>(call: OwnCall, parts: () => Promise<AsyncIterable<T>>): AsyncGenerator<T> {
    const start = performance.now();
    let last: T | undefined;
    try {
      for await (last of await parts()) yield await this.#guard.after(call, last, { partial: true });
    } catch (error) {
      throw error instanceof Refusal ? error : await this.#redacted(call, error, start);
    }
    await this.#guard.after(call, last, { durationMs: performance.now() - start });
  }

  /** The error itself if it holds no secret. Else a new one, since its stack and its cause would hold it too. */
  async #redacted(call: OwnCall, error: unknown, start: number): Promise<unknown> {
    // Frameworks send an Error's message, and anything else as JSON.
    const told = error instanceof Error ? error.message : error;
    const shown = await this.#guard.after(call, told, { failed: true, durationMs: performance.now() - start });
    if (shown === told) return error;
    return error instanceof Error ? Object.assign(new Error(messageOf(shown)), { name: error.name }) : shown;
  }
}
