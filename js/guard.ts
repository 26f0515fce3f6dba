import type { NativeGuard } from '../binding.js';
import type {
  CallProgress,
  Clearance,
  KeptCall,
  OwnCall,
  Policy,
  ToolInput,
  UndoRequest,
  UndoResult,
  User,
  Verdict,
} from '../index.js';
import { awaiting, derived } from './functions.js';
import { factory, type Hooks, hooksOf } from './hooks.js';
import { messageOf, validating } from './native.js';
import { compile, dataOf, loadPolicy, replace } from './policy.js';
import type { AgentOptions, Protected } from './protect.js';

/** What a new policy keeps from the old one unless it names them: the agents' whereabouts, and the stores. */
const LASTING = ['root', 'home', 'env', 'disk', 'audit', 'counters', 'onEvent'] as const;

type Lasting = Pick<Policy, (typeof LASTING)[number]>;

const read = (policy: Policy | string): Policy => (typeof policy === 'string' ? loadPolicy(policy) : policy);

/** Output that is cut short may end in half a character, which JSON escapes in a way that the engine would reject. */
function jsonOf(value: unknown): string {
  const json = JSON.stringify(value) ?? 'null';
  return json.includes('\\ud')
    ? json.replace(/\\(?:ud[89a-f]..|(\\))/g, (kept, slash) => (slash ? kept : '\ufffd'))
    : json;
}

const lastingPart = (policy: Policy): Lasting =>
  Object.fromEntries(LASTING.filter((key) => policy[key] !== undefined).map((key) => [key, policy[key]]));

/** A compiled policy. */
export class Guard {
  readonly #native: NativeGuard;
  /** Shared by all the guards that come from one. */
  readonly #lasting: Lasting;
  #hooks: Hooks | undefined;

  /** Use `createGuard()`. */
  constructor(guard: NativeGuard, lasting: Lasting) {
    this.#native = guard;
    this.#lasting = lasting;
  }

  /** For the SDK's `hooks` option. `protect()` closes more routes than hooks alone can. */
  get hooks(): Hooks {
    this.#hooks ??= hooksOf(this.#native);
    return this.#hooks;
  }

  /** The SDK's options, guarded. The caller's own hooks, variables and settings are kept. */
  protect(options?: AgentOptions): Protected {
    // Loaded late, like all that hooks alone do not need: each module adds half a millisecond to the import.
    const { applyGuard } = require('./protect.js') as typeof import('./protect.js');
    return applyGuard(this.#native, options ?? {});
  }

  /** The same policy for one user, with their role, tenant and root. Their own `policy` can tighten it, and never loosen it. */
  as(user: User, policy?: Policy | string): Guard {
    const own = policy === undefined ? undefined : read(policy);
    const guard = validating(() => this.#native.forUser(JSON.parse(JSON.stringify(user ?? null)), own && dataOf(own)));
    return new Guard(derived(this.#native, guard), this.#lasting);
  }

  /** Replaces the policy for all users and running sessions, from their next call. A wrong one throws, and the old one stays. */
  update(policy: Policy | string): void {
    const given = read(policy);
    const isObject = typeof given === 'object' && given !== null && !Array.isArray(given);
    replace(this.#native, isObject ? { ...given, ...this.#lasting, ...lastingPart(given) } : given);
    Object.assign(this.#lasting, lastingPart(given));
  }

  /** The verdict on a call, with its findings and effects. Nothing is run, counted, logged or put to an approver. */
  async check<Tool extends string>(
    tool: Tool,
    input: string extends Tool ? unknown : ToolInput<Tool>,
    options: { cwd?: string | undefined } = {},
  ): Promise<Verdict> {
    const verdict = validating(() => this.#native.check(tool, input, options.cwd ?? '')) as Verdict | Promise<Verdict>;
    return 'then' in verdict ? awaiting(this.#native, verdict) : verdict;
  }

  /** For a tool that you run yourself: judges, counts and logs a call, and keeps copies of what it would lose. It never rejects. */
  async before(call: OwnCall): Promise<Clearance> {
    try {
      return (await awaiting(this.#native, Promise.resolve(this.#native.before(jsonOf(call))))) as Clearance;
    } catch (error) {
      return { decision: 'deny', reason: `This could not be checked: ${messageOf(error)} [hookwall failure].` };
    }
  }

  /** Ends that call. Returns `output` itself if it holds no secret, else its JSON form, redacted. */
  async after<Output>(call: OwnCall, output: Output, progress: CallProgress = {}): Promise<Output> {
    const ended = validating(() =>
      this.#native.after(jsonOf({ ...call, input: null }), jsonOf(output), jsonOf(progress)),
    );
    const redacted = await awaiting(this.#native, Promise.resolve(ended));
    return redacted === null ? output : JSON.parse(redacted);
  }

  /** `text` with each secret replaced by a placeholder. */
  async redact(text: string): Promise<string> {
    return (await validating(() => this.#native.redact(text))) ?? text;
  }

  /** Hides one more value from now on, for all users of this policy or else for this guard's tenant. Its placeholder is `[REDACTED:name]`. */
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
  (source: Policy | string = {}): Guard => {
    const policy = read(source);
    return new Guard(compile(policy), lastingPart(policy));
  },
);

/** The SDK's options, guarded by the default policy or by the one given. */
export const protect: (options?: AgentOptions, policy?: Policy | string) => Protected = factory(
  'protect',
  (options, policy) => createGuard(policy).protect(options),
);
