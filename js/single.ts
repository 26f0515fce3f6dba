// Each guard by itself: the same engine with one section on, as one hook for the caller's own matcher.
import type * as Types from '../index.js';
import { callbackOf, factory, type HookCallback } from './hooks.js';
import { compile } from './policy.js';

const SHARED = ['root', 'home', 'env', 'disk', 'platform', 'mode', 'overrides', 'counters', 'onEvent'] as const;

/** What every single guard takes besides its own options. */
export type CommonOptions = Pick<Types.Policy, (typeof SHARED)[number]>;

type Maker<Options> = (options?: Options & CommonOptions) => HookCallback;

function single<Options>(name: string, event: string, section: (own: never) => Types.Policy): Maker<Options> {
  return factory(name, (options: unknown = {}): HookCallback => {
    const isPlain = typeof options === 'object' && options !== null && !Array.isArray(options);
    const entries = isPlain ? Object.entries(options) : [];
    const part = (shared: boolean): object =>
      Object.fromEntries(entries.filter(([key]) => SHARED.some((known) => known === key) === shared));
    return callbackOf(
      compile({ preset: 'none', ...part(true), ...section((isPlain ? part(false) : options) as never) }),
      event,
    );
  });
}

/** PreToolUse: keeps dotenv files, private keys, credential stores and secret variables from the agent. */
export const protectSecrets: Maker<Types.SecretOptions> = single('protectSecrets', 'PreToolUse', (secrets) => ({
  secrets,
}));

/** PreToolUse: stops commands that destroy work, harm the system, run remote code or tamper with settings. */
export const blockDangerousCommands: Maker<Types.CommandOptions> = single(
  'blockDangerousCommands',
  'PreToolUse',
  (commands) => ({ commands }),
);

/** PreToolUse: confines shell commands and file tools to the given folders; by default, writes to the root. */
export const sandboxPaths: Maker<Omit<Types.SandboxOptions, 'os'>> = single(
  'sandboxPaths',
  'PreToolUse',
  (sandbox) => ({ sandbox }),
);

/** PreToolUse: denies a call whose input holds one of these literals or regexes. */
export const blockPatterns: (patterns: (Types.PatternOptions & CommonOptions) | Types.Matcher[]) => HookCallback =
  single<never>('blockPatterns', 'PreToolUse', (own) => ({
    patterns: [Array.isArray(own) ? { block: own } : own],
  })) as never;

/** PreToolUse: lets WebFetch, MCP tools and shell clients reach only the given hosts. */
export const restrictNetwork: Maker<Types.NetworkOptions> = single('restrictNetwork', 'PreToolUse', (network) => ({
  network,
}));

/** PostToolUse: hides secrets in what tools return. On PreToolUse too, it keeps placeholders from overwriting them. */
export const redactOutput: Maker<Types.RedactOptions> = single('redactOutput', 'PostToolUse', (redact) => ({ redact }));

/** UserPromptSubmit: refuses prompts by words, phrases and regexes. */
export const screenPrompts: Maker<Types.PromptOptions> = single('screenPrompts', 'UserPromptSubmit', (prompts) => ({
  prompts,
}));

/** PreToolUse: denies calls past a quota. */
export const rateLimit: (limit: Types.LimitOptions & CommonOptions) => HookCallback = single(
  'rateLimit',
  'PreToolUse',
  (limit) => ({ limits: [limit] }),
);

/** PreToolUse, PostToolUse and PostToolUseFailure: writes a hash-chained record before and after each call. */
export const auditLog: (options: Types.AuditOptions & CommonOptions) => HookCallback = single(
  'auditLog',
  'PreToolUse',
  (audit) => ({ audit }),
);

/** Stop and SubagentStop: sends the agent back until the evidence holds. */
export const gateStop: (options: Omit<Types.StopOptions, 'subagents'> & CommonOptions) => HookCallback = single(
  'gateStop',
  'Stop',
  (stop: object) => ({
    stop: { subagents: true, ...stop },
  }),
);
