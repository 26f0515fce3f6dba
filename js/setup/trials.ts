// Tries a set-up for real: runs its hook on a made-up event, and asks its harness about it. The engine reads the results.
import { spawn, spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Findings, HookRun, Registration, Scope, TrustQuery } from './scope.js';

const TIMEOUT_MS = 30_000;

/** The made-up call reads a private key. It is only judged, never run. */
function runHook(scope: Scope, { trial, pluginTrial, rootVariable }: Registration): HookRun | null {
  const env = { ...process.env, ...(rootVariable && { [rootVariable]: scope.root }) };
  const input = JSON.stringify((trial ?? pluginTrial)?.[1]);
  const options = { cwd: scope.root, env, input, encoding: 'utf8', timeout: TIMEOUT_MS } as const;
  const run = trial
    ? spawnSync(trial[0], { ...options, shell: true })
    : pluginTrial && spawnSync(process.execPath, [scope.launcher, ...pluginTrial[0]], options);
  return run && { succeeded: run.status === 0, stdout: run.stdout ?? '', complaint: run.error?.message ?? run.stderr };
}

function parsed(line: string): { id?: unknown } | null {
  try {
    return JSON.parse(line);
  } catch {
    return null;
  }
}

/** The reply to the last request, or null if none comes. */
async function ask({ command, requests }: TrustQuery, cwd: string): Promise<unknown> {
  const server = spawn(command, { cwd, shell: true, stdio: ['pipe', 'pipe', 'ignore'], timeout: TIMEOUT_MS });
  // Where it is not installed there is no answer, which is reported.
  server.on('error', () => {}).stdin.on('error', () => {});
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(''));
  try {
    for await (const line of createInterface({ input: server.stdout, signal: AbortSignal.timeout(TIMEOUT_MS) })) {
      const message = parsed(line);
      if (message && message.id === requests.at(-1)?.id) return message;
    }
    return null;
  } finally {
    server.stdin.end();
    server.stdout.destroy();
  }
}

export async function tryOut(scope: Scope, harness: Registration): Promise<Findings> {
  const hook = runHook(scope, harness);
  return scope.diagnose(harness, hook, harness.trustQuery && (await ask(harness.trustQuery, scope.root)));
}
