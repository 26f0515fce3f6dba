// No hook can rewrite a failed command's output, so the command's shell has it redacted from an EXIT trap.
// The trap sends the text here, over a socket, because the secrets' values must not leave this process.
import { randomUUID } from 'node:crypto';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { NativeGuard } from '../binding.js';

const SCRIPT: string = join(__dirname, '../trap.sh');
const IDLE_MS = 30_000;

/** An agent's hooks keep its guard alive, and its entry goes when they do. */
const guards = new Map<string, WeakRef<NativeGuard>>();
const forgetting = new FinalizationRegistry<string>((ticket) => guards.delete(ticket));
let address: string | undefined;

/** A request is a ticket, then text. The answer is the redacted text; none if there is nothing to hide. */
async function serve(socket: Socket): Promise<void> {
  socket.setTimeout(IDLE_MS, () => socket.destroy());
  await new Promise((resolve) => socket.once('readable', resolve));
  const guard = guards.get(String(socket.read(randomUUID().length)))?.deref();
  const request = guard && (await text(socket.iterator({ destroyOnReturn: false })));
  socket.end((request && (await guard?.redact(request))) || '');
}

function listen(): string {
  const name = `hookwall-${randomUUID()}`;
  // Where the trap fails, the output is left as it is, and the turn is ended if it holds a secret.
  const server = createServer({ allowHalfOpen: true }, (socket) =>
    serve(socket.on('error', () => socket.destroy())).catch(() => socket.destroy()),
  );
  server.on('error', (error) =>
    process.emitWarning(`hookwall: failed commands cannot be redacted in place: ${error.message}`),
  );
  // A name in Linux's abstract namespace leaves no file behind.
  server.listen({ path: `\0${name}`, exclusive: true }).unref();
  return name;
}

/** The variables that make an agent's shell set the trap. */
export function trapVariables(guard: NativeGuard, env: Record<string, string>): Record<string, string> {
  const ticket = randomUUID();
  address ??= listen();
  guards.set(ticket, new WeakRef(guard));
  forgetting.register(guard, ticket);
  return {
    CLAUDE_ENV_FILE: SCRIPT,
    HOOKWALL_ENV_FILE: (env.CLAUDE_ENV_FILE === SCRIPT ? env.HOOKWALL_ENV_FILE : env.CLAUDE_ENV_FILE) ?? '',
    HOOKWALL_RUNTIME: process.execPath,
    HOOKWALL_CLIENT: join(__dirname, 'trap-client.js'),
    HOOKWALL_TRAP: `${address} ${ticket}`,
  };
}
