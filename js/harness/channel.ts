// A process's private folder, with a socket through which its agents' gates reach their guards.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rm, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { basename, dirname, join } from 'node:path';
import type { NativeGuard } from '../../binding.js';
import type { GateAddress } from './gate-mod.js';

/** A younger folder may belong to a process that is only about to listen. */
const ABANDONED_AFTER_MS = 60_000;
const WHOLE = { recursive: true, force: true } as const;

/** By the folder that holds them. */
const channels = new Map<string, Channel>();
/** By ticket. An agent's hooks keep its guard alive, and its entry and its files go when they do. */
const guards = new Map<string, WeakRef<NativeGuard>>();
const forgetting = new FinalizationRegistry<{ ticket: string; folder: string }>(({ ticket, folder }) => {
  guards.delete(ticket);
  rm(folder, WHOLE, () => {});
});

process.once('exit', () => {
  for (const channel of channels.values()) channel.close();
});

const socketIn = (folder: string): string =>
  process.platform === 'win32' ? `\\\\.\\pipe\\hookwall-${basename(folder)}` : join(folder, 's');

function bodyOf(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  return new Promise((resolve, reject) => {
    request.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
    request.on('end', () => resolve(Buffer.concat(chunks).toString()));
  });
}

/** Any answer but a success makes the gate withhold the text. */
async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
  try {
    const guard = guards.get(request.url?.slice(1) ?? '')?.deref();
    if (!guard) throw new Error('unknown ticket');
    // The mod makes a connection for each request.
    response.shouldKeepAlive = false;
    response.end(await guard.passGate(await bodyOf(request)));
  } catch {
    response.writeHead(500).end();
  }
}

/** Removes the folders of processes that were killed. */
function sweep(parent: string): void {
  for (const folder of readdirSync(parent).map((name) => join(parent, name))) {
    const made = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - made < ABANDONED_AFTER_MS) continue;
    const probe = connect(socketIn(folder), () => probe.destroy()).unref();
    probe.on('error', ({ code }: NodeJS.ErrnoException) => {
      if (code === 'ECONNREFUSED' || code === 'ENOENT') rm(folder, WHOLE, () => {});
    });
  }
}

class Channel {
  readonly folder: string;
  readonly #server: Server = createServer(serve).unref();

  constructor(parent: string) {
    sweep(parent);
    this.folder = mkdtempSync(`${parent}/`);
    // Without the socket no gate says hello, so its agent's hooks do without it.
    this.#server.on('error', (error) => process.emitWarning(`hookwall: the gate is off: ${error.message}`));
    this.#server.on('connection', (socket) => socket.unref());
    this.#server.listen({ path: socketIn(this.folder), exclusive: true });
  }

  get isIntact(): boolean {
    return existsSync(process.platform === 'win32' ? this.folder : socketIn(this.folder));
  }

  close(): void {
    this.#server.close();
    rmSync(this.folder, WHOLE);
  }
}

/** Gives an agent a folder of its own under `parent`, with these files, for as long as its guard lives. */
export function lodge(
  guard: NativeGuard,
  parent: string,
  filesFor: (address: GateAddress) => Record<string, string>,
): string {
  for (const [other, stale] of channels) {
    if (!stale.isIntact && channels.delete(other)) stale.close();
  }
  const channel = channels.get(parent) ?? new Channel(parent);
  channels.set(parent, channel);
  const [ticket, folder] = [randomBytes(24).toString('hex'), mkdtempSync(`${channel.folder}/`)];
  for (const [name, content] of Object.entries(filesFor({ socketPath: socketIn(channel.folder), ticket, folder }))) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: 0o400 });
  }
  guards.set(ticket, new WeakRef(guard));
  forgetting.register(guard, { ticket, folder });
  return folder;
}
