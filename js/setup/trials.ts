// Tries a set-up for real: runs its hook on a made-up event, and asks Codex whether it trusts the hooks.
import { spawn, spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Registration, type Scope, textOf } from './scope.js';

const TIMEOUT_MS = 30_000;

/** What is wrong, and what is only worth knowing. */
export interface Findings {
  faults?: string[];
  notes?: string[];
}

interface ListedHook {
  command?: string;
  sourcePath: string;
  enabled: boolean;
  trustStatus: string;
}

/** The made-up call reads a private key. It is only judged, never run. */
export function tryHook(scope: Scope, { trial, isPlugin, rootVariable }: Registration): Findings {
  const pluginsEvent = {
    tool: 'shell',
    sessionID: 'doctor',
    id: 'doctor',
    input: { command: 'cat ~/.ssh/id_ed25519' },
  };
  const env = { ...process.env, ...(rootVariable && { [rootVariable]: scope.root }) };
  const common = { cwd: scope.root, env, encoding: 'utf8', timeout: TIMEOUT_MS } as const;
  if (!trial && !isPlugin) return {};
  const { status, stdout, stderr, error } = trial
    ? spawnSync(trial[0], { ...common, shell: true, input: JSON.stringify(trial[1]) })
    : spawnSync(process.execPath, [scope.launcher, 'opencode-2', 'execute.before'], {
        ...common,
        input: JSON.stringify(pluginsEvent),
      });
  if (status !== 0 || stdout.includes('[hookwall failure]')) {
    const lines = (error?.message ?? (stderr || stdout)).trim().split('\n');
    return { faults: [`Its hook fails: ${lines.find((line) => /Error|hookwall failure/.test(line)) ?? lines[0]}`] };
  }
  if (/"deny".*\[hookwall /.test(stdout)) return {};
  if (stdout.startsWith('{')) return { notes: ['Its hook runs, but the policy lets the agent read a private key.'] };
  return { faults: ['Its hook gives no answer.'] };
}

async function listCodexHooks(root: string): Promise<ListedHook[] | undefined> {
  const server = spawn('codex app-server', {
    cwd: root,
    shell: true,
    stdio: ['pipe', 'pipe', 'ignore'],
    timeout: TIMEOUT_MS,
  });
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'hookwall', version: '1' } } },
    { method: 'initialized' },
    { id: 2, method: 'hooks/list', params: { cwds: [root] } },
  ];
  // Where it is not installed there is no answer, which the caller reports.
  server.on('error', () => {}).stdin.on('error', () => {});
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(''));
  try {
    for await (const line of createInterface({ input: server.stdout, signal: AbortSignal.timeout(TIMEOUT_MS) })) {
      if (line.startsWith('{"id":2,')) return JSON.parse(line).result?.data?.[0]?.hooks;
    }
    return undefined;
  } finally {
    server.stdin.end();
    server.stdout.destroy();
  }
}

async function codexTrust(scope: Scope, { file }: Registration): Promise<Findings> {
  const listed = await listCodexHooks(scope.root);
  if (!listed) return { notes: ['Whether it trusts the hooks is not known: `codex app-server` did not answer.'] };
  const ours = listed.filter(
    ({ sourcePath, command }) => join(sourcePath) === join(file) && command?.includes('.hookwall/'),
  );
  if (ours.length === 0)
    return { faults: ['It does not load the hooks. Trust this folder in Codex, and leave its `hooks` feature on.'] };
  if (ours.every(({ enabled, trustStatus }) => enabled && trustStatus === 'trusted')) return {};
  return {
    faults: ['It skips the hooks, which are not trusted or are switched off. Approve them under /hooks in Codex.'],
  };
}

/** Gemini and Copilot list the folders that they trust, and that trust covers what is below. */
function folderTrust(scope: Scope, { folder, toDo }: Registration, files: string[], variable: string): Findings {
  const lists = files.map((name) => textOf(join(folder, name)) ?? '').join('\n');
  const named = [...lists.matchAll(/("(?:[^"\\\n]|\\.)*")(?:\s*:\s*"(\w+)")?/g)].map(([, path, level]) => ({
    path: join(JSON.parse(path as string).replace(/^~/, homedir()), level === 'TRUST_PARENT' ? '..' : '', '/'),
    trusts: level !== 'DO_NOT_TRUST',
  }));
  const above = named
    .filter(({ path }) => join(scope.root, '/').startsWith(path))
    .sort((one, other) => other.path.length - one.path.length);
  return scope.isUser || process.env[variable] === 'true' || above[0]?.trusts
    ? {}
    : { faults: [`This folder is not trusted. ${toDo}`] };
}

/** A harness that has never been started here has nothing to be asked about. */
export async function checkTrust(scope: Scope, harness: Registration): Promise<Findings> {
  if (harness.name === 'codex') return codexTrust(scope, harness);
  if (!harness.isInstalled) return { notes: ['It does not seem to be installed on this machine.'] };
  if (harness.name === 'gemini')
    return folderTrust(scope, harness, ['trustedFolders.json'], 'GEMINI_CLI_TRUST_WORKSPACE');
  if (harness.name === 'copilot')
    return folderTrust(scope, harness, ['config.json', 'settings.json'], 'COPILOT_ALLOW_ALL');
  return {};
}
