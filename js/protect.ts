import type { NativeGuard } from '../binding.js';
import { factories, type Hooks, hooksOf, uncalled } from './hooks.js';
import { validating } from './native.js';
import { definedOnly } from './policy.js';

interface CallerMatcher {
  matcher?: string | undefined;
  hooks: readonly unknown[];
}

// biome-ignore lint/suspicious/noTsIgnore: whether there is an error depends on what the user has installed
/** @ts-ignore The SDK is an optional peer. This comment is JSDoc so that it reaches the declaration file. */
type SdkOptions = import('@anthropic-ai/claude-agent-sdk', { with: { 'resolution-mode': 'import' }}).Options;

interface LooseOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  hooks?: Record<string, CallerMatcher[]>;
  [option: string]: unknown;
}

/** The SDK's own `Options` where it is installed, else any object. */
export type AgentOptions = [unknown] extends [SdkOptions] ? LooseOptions : SdkOptions;

/** Options as they were given, now with hooks. */
export type Protected = AgentOptions & { cwd: string; env: Record<string, string>; hooks: Hooks };

/** The options that go to the engine as they are. */
const READ_BY_GUARD = [
  'cwd',
  'additionalDirectories',
  'toolAliases',
  'extraArgs',
  'executableArgs',
  'settingSources',
  'tools',
  'disallowedTools',
  'sandbox',
] as const;

/** The mistakes that only JavaScript can see. The SDK passes over each in silence. */
function checkMatchers(event: string, matchers: readonly CallerMatcher[]): string[] {
  const at = `options.hooks.${event}`;
  if (!Array.isArray(matchers) || !matchers.every((entry) => Array.isArray(entry?.hooks))) {
    throw new Error(`${at}: expected a list such as [{ matcher: 'Bash', hooks: [callback] }]`);
  }
  for (const hook of matchers.flatMap((entry) => entry.hooks)) {
    if (typeof hook !== 'function') throw new Error(`${at}: a hook must be a function, not ${typeof hook}`);
    if (factories.has(hook)) throw new Error(`${at}: ${uncalled(hook.name)}`);
  }
  const patterns: string[] = matchers.map((entry) => entry.matcher ?? '');
  for (const pattern of patterns) {
    if (typeof pattern !== 'string') throw new Error(`${at}: a matcher must be a string, not ${pattern}`);
    if (pattern !== '*') RegExp(pattern);
  }
  return patterns;
}

/** The caller's settings, with these instruction files kept from loading. */
function excluding(settings: AgentOptions['settings'], files: string[]): AgentOptions['settings'] {
  if (typeof settings === 'string') {
    throw new TypeError(
      `hookwall: ${files[0]} holds a secret. Take it out, or give options.settings as an object, so that the file can be redacted`,
    );
  }
  return { ...settings, claudeMdExcludes: [...(settings?.claudeMdExcludes ?? []), ...files] };
}

export function applyGuard(base: NativeGuard, options: AgentOptions): Protected {
  const own = Object.entries(options.hooks ?? {}).filter(([, matchers]) => matchers !== undefined);
  const { guard, plan } = validating(() => {
    const view = {
      ...Object.fromEntries(READ_BY_GUARD.map((name) => [name, options[name]])),
      env: definedOnly(options.env ?? process.env),
      hostEnv: process.env,
      keys: Object.keys(options),
      matchers: Object.fromEntries(own.map(([event, matchers]) => [event, checkMatchers(event, matchers)])),
      canAsk: Boolean(options.canUseTool || options.permissionPromptToolName),
      spawnClaudeCodeProcess: Boolean(options.spawnClaudeCodeProcess),
    };
    return base.launch(JSON.parse(JSON.stringify(view)));
  });
  const hooks: Record<string, unknown[] | undefined> = { ...hooksOf(guard) };
  for (const [event, matchers] of own) hooks[event] = [...(hooks[event] ?? []), ...matchers];
  // Loaded late: an agent that needs no trap does not pay for importing the socket module.
  const trap = plan.wantsTrap
    ? (require('./trap.js') as typeof import('./trap.js')).trapVariables(guard, plan.env)
    : {};
  return {
    ...options,
    ...(plan.disallowedTools.length > 0 && {
      disallowedTools: [...(options.disallowedTools ?? []), ...plan.disallowedTools],
    }),
    ...(plan.excludedInstructions.length > 0 && { settings: excluding(options.settings, plan.excludedInstructions) }),
    ...(plan.sandbox && { sandbox: plan.sandbox }),
    cwd: plan.cwd,
    env: { ...plan.env, ...trap },
    hooks: hooks as Protected['hooks'],
  };
}
