// The real SDK against the scripted model, in an environment that holds nothing of this machine's.
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { AgentOptions } from '../protect.js';
import { type CallResult, type ModelRequest, type Script, startScriptedModel } from './scripted-model.js';

type Variables = Record<string, string | undefined>;

export interface ScriptedAgent extends Script {
  /** The folder to work in. Calls that no hook stops really run, so make it a throw-away one. */
  cwd: string;
  /** A prompt, or several for one session, each sent once the one before is answered. By default "go". */
  prompt?: string | readonly string[] | undefined;
  /** The SDK's options. Of their `env`, what was copied from `process.env` is left out. */
  options?: AgentOptions | undefined;
  /** Is applied to the final options: `protect`, or `(options) => guard.protect(options)`. */
  protect?: ((options: AgentOptions) => AgentOptions) | undefined;
  /** Variables that the agent gets even if this process has the same. */
  env?: Variables | undefined;
  /** A home folder to use and keep, to look at transcripts. By default a temporary one. */
  home?: string | undefined;
  /** When the session is aborted. By default 60,000. */
  timeoutMs?: number | undefined;
}

export interface ScriptedRun<Message = unknown> {
  /** Every request that the model received. */
  requests: ModelRequest[];
  /** Every message that the SDK yielded. */
  messages: Message[];
  /** Every tool call, with its result as the model saw it. */
  results: CallResult[];
  stderr: string;
  /** What the SDK or a step threw, or the timeout. */
  error: unknown;
}

/** The variables that could send a request, or a real credential, anywhere but to the scripted model. */
const ROUTING = /^(ANTHROPIC_(.*_)?(KEY|TOKEN|URL|HEADERS|SOCKET)|CLAUDE_CODE_(USE|OAUTH)_.*|(HTTPS?|ALL)_PROXY)$/i;

/** `protect()` and `{ ...process.env }` both copy this process's variables. Only what differs was meant for the agent. */
function deliberate(env: Variables = {}): Variables {
  const isInherited = (name: string, value: string | undefined): boolean =>
    name !== 'PATH' && value === process.env[name];
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => !isInherited(name, value) && !ROUTING.test(name)),
  );
}

async function* oneAtATime(prompts: readonly string[], session: EventEmitter): AsyncGenerator<object> {
  for (const content of prompts) {
    const answered = once(session, 'result');
    yield { type: 'user', message: { role: 'user', content }, parent_tool_use_id: null };
    await answered;
  }
}

/** Runs one session of the SDK, whose `query` is the first argument, with no API key and no network. */
export async function runScriptedAgent<Message extends { type: string }>(
  query: (parameters: never) => AsyncIterable<Message>,
  agent: ScriptedAgent,
): Promise<ScriptedRun<Message>> {
  const { cwd, prompt = 'go', options = {}, protect, timeoutMs = 60_000 } = agent;
  if (typeof cwd !== 'string') throw new TypeError('runScriptedAgent: `cwd` must name a throw-away folder');
  const model = await startScriptedModel(agent);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'hookwall-agent-')));
  const home = agent.home ?? scratch;
  const folders = { HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude'), TMPDIR: scratch };
  const PATH = [dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'].join(delimiter);
  const forWindows = process.platform === 'win32' && {
    SystemRoot: process.env.SystemRoot,
    USERPROFILE: home,
    TEMP: scratch,
  };
  const env = { PATH, ...deliberate(options.env), ...folders, ...forWindows, ...agent.env, ...model.env };

  const messages: Message[] = [];
  let stderr = '';
  let error: unknown;
  const abortController: AbortController = options.abortController ?? new AbortController();
  const timer = setTimeout(() => {
    error ??= new Error(`the scripted agent did not finish within ${timeoutMs} ms`);
    abortController.abort();
  }, timeoutMs);
  const onStderr = (text: string): void => {
    stderr += text;
    options.stderr?.(text);
  };

  try {
    const defaults: AgentOptions = { permissionMode: 'default', settingSources: [] };
    const plain: AgentOptions = { ...defaults, ...options, cwd, env, abortController, stderr: onStderr };
    const guarded = protect ? protect(plain) : plain;
    const final = { ...guarded, env: { ...env, ...deliberate(guarded.env), ...model.env } };
    const session = new EventEmitter();
    const input = typeof prompt === 'string' ? prompt : oneAtATime(prompt, session);
    try {
      for await (const message of query({ prompt: input, options: final } as never)) {
        messages.push(message);
        if (message.type === 'result') session.emit('result');
      }
    } catch (cause) {
      error ??= cause;
    }
  } finally {
    clearTimeout(timer);
    await model.close();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
  return { requests: model.requests, messages, results: model.results, stderr, error: model.error ?? error };
}
