// A real redis-server on loopback, and both common clients.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';

export const hasRedis = () => spawnSync('redis-server', ['--version']).status === 0;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export async function startRedis() {
  const port = await freePort();
  const server = spawn('redis-server', ['--bind', '127.0.0.1', '--port', port, '--save', '']);
  const ended = once(server, 'exit');
  const stop = () => Promise.all([server.kill('SIGKILL'), ended]);
  for await (const line of createInterface(server.stdout)) {
    if (line.includes('Ready to accept')) return { port, stop, signal: (name) => server.kill(name) };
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
