// Quotas, in SQLite and in a real Redis.
import { createGuard } from 'hookwall';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bash, call } from './support/calls.mjs';
import { race } from './support/processes.mjs';
import { connectRedis, hasRedis, startRedis } from './support/redis.mjs';
import { before, freshWorkspace, runSession } from './support/sessions.mjs';

const skipsRedis = !hasRedis();
if (skipsRedis) console.warn('Skipping the tests of Redis: redis-server is not installed.');

const monthly = (max, more) => ({ max, per: 'month', ...more });
const ls = bash('ls');

/** Each makes an empty store: `counters` for this process, `job` for others, and a way to take it down. */
const stores = {
  async SQLite() {
    const workspace = freshWorkspace();
    const counters = { file: workspace.path('counters.db') };
    return {
      counters,
      job: (policy) => ({ policy: { ...policy, counters } }),
      stop: () => workspace.write({ 'counters.db': 'x'.repeat(9000) }),
    };
  },
  redis: () => redisStore('redis'),
  ioredis: () => redisStore('ioredis'),
};

async function redisStore(name) {
  const { port, stop, signal } = await startRedis();
  onTestFinished(stop);
  const { client, close } = await connectRedis(name, port);
  onTestFinished(close);
  return { counters: { redis: client }, job: (policy) => ({ policy, redis: { client: name, port } }), stop, signal };
}

/** Whether each of the calls, made in turn, may run. */
async function passes(calls) {
  const outcomes = [];
  for (const made of calls) outcomes.push((await before(...made)).permissionDecision === undefined);
  return outcomes;
}

for (const [name, makeStore] of Object.entries(stores)) {
  describe.skipIf(name !== 'SQLite' && skipsRedis)(name, () => {
    test('8 processes racing for 1,000 calls get exactly 1,000, and the count outlives them', async () => {
      const [{ counters, job }, limits] = [await makeStore(), [monthly(1000)]];
      expect(await race(8, { ...job({ limits }), calls: 200 })).toHaveLength(1000);
      const { permissionDecisionReason } = await before(createGuard({ limits, counters }), ls);
      expect(permissionDecisionReason).toMatch(/1000 of 1000 used this month.*resets at \d{4}-\d\d-01T00:00:00Z/);
    });

    test('a call that the guard or the host refuses costs nothing', async () => {
      const { counters } = await makeStore();
      const canUseTool = async (_, input) =>
        input.command === 'touch refused'
          ? { behavior: 'deny', message: 'No.' }
          : { behavior: 'allow', updatedInput: input };
      const { results, rules } = await runSession(freshWorkspace(), createGuard({ limits: [monthly(2)], counters }), {
        options: { allowedTools: [], canUseTool },
        steps: ['cat .env', 'touch refused', 'touch a', 'touch b', 'touch c'].map((command) => bash(command)),
      });
      expect(results.map((result) => result.isError)).toEqual([true, true, false, false, true]);
      expect(rules.at(-1)).toBe('limit.calls');
    });

    test('an event delivered twice counts once, and a call pays all its limits or none', async () => {
      const { counters } = await makeStore();
      const guard = createGuard({ limits: [monthly(3), monthly(1, { effect: 'fetch' })], counters });
      const curl = bash('curl https://example.com');
      const calls = [
        [curl, 'a'],
        [curl, 'a'],
        [curl, 'b'],
        [ls, 'c'],
        [ls, 'd'],
        [ls, 'e'],
      ];
      expect(await passes(calls.map((made) => [guard, ...made]))).toEqual([true, true, false, true, true, false]);
    });

    test('a store that is down denies what it counts, and says why', async () => {
      const { counters, stop } = await makeStore();
      await stop();
      const guard = createGuard({ limits: [monthly(5, { tool: 'Bash' })], counters });
      expect((await before(guard, ls)).permissionDecisionReason).toMatch(
        /cannot be counted: .+ \[hookwall limit.store\]/,
      );
      expect(await before(guard, call('Read', { file_path: '/app/a' }))).toEqual({});
    });
  });
}

test.skipIf(skipsRedis).each(['redis', 'ioredis'])(
  'a call denied for a late answer from %s costs nothing',
  async (name) => {
    const { counters, signal } = await redisStore(name);
    const guard = createGuard({ limits: [monthly(1)], counters });
    signal('SIGSTOP');
    expect((await before(guard, ls)).permissionDecisionReason).toContain('Redis failed: no answer came');
    signal('SIGCONT');
    await expect.poll(() => before(guard, ls), { timeout: 30_000 }).toEqual({});
    expect(await passes([[guard, ls]])).toEqual([false]);
  },
);

test.each([
  ['user', [true, false, true, true]],
  ['tenant', [true, false, false, true]],
  ['session', [true, true, true, true]],
])('counting by %s needs no set-up', async (by, expected) => {
  const guard = createGuard({ limits: [monthly(1, { by })] });
  const [ann, bob, otherAnn] = [
    ['ann', 'a'],
    ['bob', 'a'],
    ['ann', 'b'],
  ].map(([id, tenant]) => guard.as({ id, tenant, root: '/app' }));
  const calls = [ann, ann, bob, otherAnn].map((user, index) => [user, ls, 'call', { session_id: `${by}-${index}` }]);
  expect(await passes(calls)).toEqual(expected);
  expect(await passes([[ann, ls, 'next', { session_id: `${by}-0` }]])).toEqual([false]);
});

test('a count starts again in the next window', async () => {
  const guard = createGuard({ limits: [{ max: 1, per: 'second' }] });
  const decide = async () => (await before(guard, ls)).permissionDecision;
  await expect.poll(decide, { timeout: 30_000 }).toBe('deny');
  await expect.poll(decide, { timeout: 30_000 }).toBe(undefined);
});
