import type { NativeGuard } from '../binding.js';
import type { KeptCall, Policy, ToolInput, UndoRequest, UndoResult, User, Verdict } from '../index.js';
import { factory, type Hooks, hooksOf } from './hooks.js';
import { validating } from './native.js';
import { compile, loadPolicy } from './policy.js';
import { type AgentOptions, applyGuard, type Protected } from './protect.js';

/** A compiled policy. */
export class Guard {
  readonly #native: NativeGuard;
  #hooks: Hooks | undefined;

  /** Use `createGuard()`. */
  constructor(guard: NativeGuard) {
    this.#native = guard;
  }

  /** For the SDK's `hooks` option. `protect()` closes more routes than hooks alone can. */
  get hooks(): Hooks {
    this.#hooks ??= hooksOf(this.#native);
    return this.#hooks;
  }

  /** The SDK's options, guarded. The caller's own hooks, variables and settings are kept. */
  protect(options?: AgentOptions): Protected {
    return applyGuard(this.#native, options ?? {});
  }

  /** The same policy for one user, with their role, tenant and root. Nothing is compiled again. */
  as(user: User): Guard {
    return new Guard(validating(() => this.#native.forUser(JSON.parse(JSON.stringify(user ?? null)))));
  }

  /** The verdict on a call, with its findings and effects. Nothing is run, counted, logged or put to an approver. */
  async check<Tool extends string>(
    tool: Tool,
    input: ToolInput<Tool>,
    options: { cwd?: string } = {},
  ): Promise<Verdict> {
    return validating(() => this.#native.check(tool, input, options.cwd ?? '')) as Verdict;
  }

  /** `text` with each secret replaced by a placeholder. */
  async redact(text: string): Promise<string> {
    return (await validating(() => this.#native.redact(text))) ?? text;
  }

  /** Hides one more value from now on, for all users of this policy. Its placeholder is `[REDACTED:name]`. */
  addSecret(name: string, value: string): void {
    validating(() => this.#native.addSecret(name, value));
  }

  /**
   * Puts back all that the last call to lose something has lost, or the latest copy of these paths.
   * It first keeps what it replaces, so a second undo takes the first back.
   */
  async undo(what: string | string[] | UndoRequest = {}): Promise<UndoResult> {
    const request = typeof what === 'string' || Array.isArray(what) ? { paths: [what].flat() } : what;
    return validating(() => this.#native.undo(JSON.parse(JSON.stringify(request)))) as UndoResult;
  }

  /** The calls of this project of which copies are kept, the latest first. */
  async kept(): Promise<KeptCall[]> {
    return this.#native.kept() as KeptCall[];
  }

  /** Ends the audit log's chain and lets go of files. A guard that is never closed keeps no process alive. */
  async close(): Promise<void> {
    await this.#native.close();
  }
}

/** Compiles a policy, or the policy file at this path. A wrong policy throws, naming the key and the value. */
export const createGuard: (policy?: Policy | string) => Guard = factory(
  'createGuard',
  (policy: Policy | string = {}): Guard => new Guard(compile(typeof policy === 'string' ? loadPolicy(policy) : policy)),
);

/** The SDK's options, guarded by the default policy or by the one given. */
export const protect: (options?: AgentOptions, policy?: Policy | string) => Protected = factory(
  'protect',
  (options, policy) => createGuard(policy).protect(options),
);
