import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { GuardedAgent, NativeGuard } from '../binding.js';
import { derived } from './functions.js';
import { lodge } from './harness/channel.js';
import { gateFiles, relayedGateFiles } from './harness/gate-mod.js';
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
  'settings',
  'managedSettings',
  'resume',
  'continue',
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

type SessionStore = NonNullable<AgentOptions['sessionStore']>;

let sdkVersion: string | null | undefined;

/** Null where the SDK is bundled or not installed. */
function installedSdk(): string | null {
  try {
    const entry = createRequire(__filename).resolve('@anthropic-ai/claude-agent-sdk');
    return JSON.parse(readFileSync(join(dirname(entry), 'package.json'), 'utf8')).version;
  } catch {
    return null;
  }
}

/** A server that runs in this process is an object that JSON cannot hold. */
function variablesOfServers(servers: object = {}): object {
  return Object.fromEntries(
    Object.entries(servers).map(([name, one]) => [name, { env: one?.env, headers: one?.headers }]),
  );
}

/** The same store, but what it loads is redacted. */
function cleaning(store: SessionStore, guard: NativeGuard): SessionStore {
  const load: SessionStore['load'] = async (key) => {
    const entries = await store.load(key);
    return entries && JSON.parse(await guard.cleanStored(JSON.stringify(entries), key.subpath ? null : key.sessionId));
  };
  return new Proxy(store, {
    get(target, name) {
      const member = name === 'load' ? load : Reflect.get(target, name);
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
}

/** The options that name the agent's private files. */
function privateOptions({ guard, plan }: GuardedAgent, options: AgentOptions): Pick<AgentOptions, 'env' | 'plugins'> {
  const { privateFolder, hasGate, needsRelay, shellScript, env } = plan;
  if (privateFolder === null) return { env };
  const folder = lodge(guard, privateFolder, (address) => ({
    ...(hasGate && (needsRelay ? relayedGateFiles(address) : gateFiles(address))),
    ...(shellScript && { 'shell.sh': shellScript }),
  }));
  return {
    env: shellScript ? { ...env, CLAUDE_ENV_FILE: join(folder, 'shell.sh') } : env,
    ...(hasGate && { plugins: [...(options.plugins ?? []), { type: 'local', path: folder }] }),
  };
}

export function applyGuard(base: NativeGuard, options: AgentOptions): Protected {
  const own = Object.entries(options.hooks ?? {}).filter(([, matchers]) => matchers !== undefined);
  sdkVersion ??= installedSdk();
  const agent = validating(() => {
    const view = {
      ...Object.fromEntries(READ_BY_GUARD.map((name) => [name, options[name]])),
      env: definedOnly(options.env ?? process.env),
      hostEnv: process.env,
      keys: Object.keys(options),
      matchers: Object.fromEntries(own.map(([event, matchers]) => [event, checkMatchers(event, matchers)])),
      canAsk: Boolean(options.canUseTool || options.permissionPromptToolName),
      spawnClaudeCodeProcess: Boolean(options.spawnClaudeCodeProcess),
      mcpServers: variablesOfServers(options.mcpServers),
      sessionStore: Boolean(options.sessionStore),
      sdkVersion,
    };
    return base.launch(JSON.parse(JSON.stringify(view)));
  });
  const { plan } = agent;
  const guard = derived(base, agent.guard);
  const hooks: Record<string, unknown[] | undefined> = { ...hooksOf(guard) };
  for (const [event, matchers] of own) hooks[event] = [...(hooks[event] ?? []), ...matchers];
  return {
    ...options,
    ...(plan.disallowedTools.length > 0 && {
      disallowedTools: [...(options.disallowedTools ?? []), ...plan.disallowedTools],
    }),
    ...(plan.settings && { settings: plan.settings }),
    ...(plan.cleansStoredSessions && { sessionStore: cleaning(options.sessionStore as SessionStore, guard) }),
    ...(plan.sandbox && { sandbox: plan.sandbox }),
    cwd: plan.cwd,
    ...privateOptions(agent, options),
    hooks,
  } as Protected;
}
