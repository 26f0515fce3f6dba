// Counts and sessions in real Redis servers: one alone, a cluster, and one behind a sentinel.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createGuard } from 'hookwall';
import { preToolUse, runHooks } from 'hookwall/testing';
import { Cluster, Redis } from 'ioredis';
import { createClient, createCluster, createSentinel } from 'redis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasRedis, startRedis } from './support/redis.mjs';
import { freshWorkspace } from './support/sessions.mjs';

const host = '127.0.0.1';

async function server(...settings) {
  const started = await startRedis(...settings);
  const admin = new Redis({ host, port: started.port }).on('error', () => {});
  onTestFinished(() => Promise.all([admin.disconnect(), started.stop()]));
  return { ...started, admin };
}

async function cluster() {
  const { port, admin } = await server('cluster-enabled yes', `cluster-announce-ip ${host}`);
  await admin.cluster('ADDSLOTSRANGE', 0, 16383);
  await expect.poll(() => admin.cluster('INFO'), { timeout: 20_000 }).toContain('cluster_state:ok');
  return port;
}

async function sentinel() {
  const main = await server();
  return (await server(`sentinel monitor main ${host} ${main.port} 1`)).port;
}

const CLIENTS = {
  'a node-redis cluster': async () =>
    createCluster({ rootNodes: [{ socket: { host, port: await cluster() } }] }).connect(),
  'a node-redis sentinel': async () =>
    createSentinel({ name: 'main', sentinelRootNodes: [{ host, port: await sentinel() }] }).connect(),
  'an ioredis cluster': async () => new Cluster([{ host, port: await cluster() }], { keyPrefix: 'app:' }),
  'an ioredis sentinel': async () => new Redis({ name: 'main', sentinels: [{ host, port: await sentinel() }] }),
};

async function threeCalls(redis) {
  const { hooks } = createGuard({ limits: [{ max: 2, per: 'month' }], counters: { redis } });
  const next = async () => (await runHooks(hooks, preToolUse('Bash', { command: 'ls' }, { session_id: 'one' }))).reason;
  expect([await next(), await next(), await next()]).toEqual([undefined, undefined, expect.stringContaining('2 of 2')]);
}

describe.skipIf(!hasRedis())('Redis', () => {
  test.each(Object.keys(CLIENTS))('counts through %s', async (name) => {
    const client = (await CLIENTS[name]()).on('error', () => {});
    try {
      await threeCalls(client);
    } finally {
      await (client.destroy ? client.destroy() : client.disconnect());
    }
  });

  test('honours keyPrefix', async () => {
    const { port, admin } = await server();
    const client = new Redis({ host, port, keyPrefix: 'app:' });
    await threeCalls(client).finally(() => client.disconnect());
    expect(new Set((await admin.keys('*')).map((key) => key.slice(0, 14)))).toEqual(new Set(['app:{hookwall}']));
  });

  test("two processes with homes of their own resume each other's sessions", async () => {
    const [{ port }, workspace] = [await server(), freshWorkspace()];
    const script = `
      const [port, session_id, command] = process.argv.slice(1);
      const redis = new (require('ioredis').Redis)(Number(port), '${host}');
      const { hooks } = require('./').createGuard({ root: ${JSON.stringify(workspace.root)}, counters: { redis } });
      const call = { session_id, cwd: ${JSON.stringify(workspace.root)}, tool_name: 'Bash', tool_input: { command }, tool_use_id: command };
      const send = (name, more) => hooks[name][0].hooks[0]({ hook_event_name: name, ...call, ...more });
      send('PreToolUse').then(async (output) => {
        if (command.startsWith('mkdir')) require('fs').cpSync(call.cwd + '/docs', call.cwd + '/' + command.slice(6), { recursive: true });
        await send('PostToolUse', { tool_response: '' });
        console.log(output.hookSpecificOutput?.permissionDecision ?? 'pass');
        redis.disconnect();
      });`;
    const on = async (machine, ...words) => {
      const options = { cwd: join(import.meta.dirname, '..'), env: { HOME: join(workspace.home, machine) } };
      return (await promisify(execFile)(process.execPath, ['-e', script, port, ...words], options)).stdout.trim();
    };
    await Promise.all([on('Documents', 'one', 'mkdir first'), on('project-old', 'two', 'mkdir second')]);
    expect([
      await on('project-old', 'one', 'rm -r first'),
      await on('Documents', 'two', 'rm -r second'),
      await on('Documents', 'one', 'rm -r second'),
    ]).toEqual(['pass', 'pass', 'ask']);
  });
});

test.each([
  ['a promise', () => Promise.resolve()],
  ['a transaction', () => createClient().multi()],
  ['legacy mode', () => createClient().legacy()],
  ['', () => ({ get() {} })],
])('a client that cannot work throws at once: %s', (what, make) => {
  expect(() => createGuard({ counters: { redis: make() } })).toThrow(new RegExp(`counters.redis: .*${what}`));
});
