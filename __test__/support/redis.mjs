// A real redis-server on loopback, and both common clients.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export const hasRedis = () => spawnSync('redis-server', ['--version']).status === 0;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** `settings` are lines of its configuration. With one for a sentinel, it is one. */
export async function startRedis(...settings) {
  const [port, bus, folder] = [await freePort(), await freePort(), mkdtempSync(join(tmpdir(), 'hookwall-redis-'))];
  const isSentinel = settings.some((line) => line.startsWith('sentinel'));
  const lines = [
    'bind 127.0.0.1',
    `port ${port}`,
    ...(isSentinel ? [] : ['save ""', `cluster-port ${bus}`]),
    ...settings,
  ];
  writeFileSync(join(folder, 'redis.conf'), lines.join('\n'));
  const server = spawn('redis-server', [join(folder, 'redis.conf'), ...(isSentinel ? ['--sentinel'] : [])], {
    cwd: folder,
  });
  const ended = once(server, 'exit').then(() => rmSync(folder, { recursive: true }));
  const stop = () => Promise.all([server.kill('SIGKILL'), ended]);
  for await (const line of createInterface(server.stdout)) {
    if (/Ready to accept|\+monitor/.test(line)) return { port, stop, signal: (name) => server.kill(name) };
  }
  throw new Error('redis-server did not start');
}

export async function connectRedis(name, port) {
  const { Redis, createClient } = await import(name);
  const client = Redis
    ? new Redis({ host: '127.0.0.1', port, lazyConnect: true })
    : createClient({ socket: { host: '127.0.0.1', port } });
  // Tests stop the server on purpose, and look at what the guard then says.
  await client.on('error', () => {}).connect();
  return { client, close: () => (Redis ? client.disconnect() : client.destroy()) };
}
