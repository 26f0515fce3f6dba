// How a decision's time grows with the policy.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { madeUp } from '../__test__/support/workspace.mjs';
import { before, hookOf } from './events.mjs';
import { guardIn } from './guard.mjs';
import { count, duration, median, quantile, table, timeEach, timeOnce } from './measure.mjs';

const nameOf = (at) => madeUp(`name ${at}`, 12).toLowerCase();
const spread = (times) => [duration(median(times)), duration(quantile(times, 0.99))];

async function growth({ workspace, traffic, scaled }, kind, sizes, policyOf) {
  const events = traffic.slice(0, 500).map((call) => before(workspace, call));
  const rows = [];
  for (const length of new Set(sizes.map((size) => scaled(size, 10)))) {
    const policy = policyOf(Array.from({ length }, (_, at) => nameOf(at)));
    const { time, result: guard } = await timeOnce(() => guardIn(workspace, policy));
    rows.push([`${count(length)} ${kind}`, duration(time), ...spread(await timeEach(events, hookOf(guard)))]);
  }
  return rows;
}

export async function patterns(bench) {
  const literals = (block) => ({ patterns: [{ block }] });
  const regexes = (names) => literals(names.map((name) => new RegExp(`${name}-[0-9]+`)));
  const rows = [
    ...(await growth(bench, 'literals', [10, 100, 1000, 10_000, 100_000], literals)),
    ...(await growth(bench, 'regexes', [10, 100, 1000], regexes)),
  ];
  table('User patterns', ['Policy', 'createGuard()', 'Median', 'p99'], rows);
}

export async function rules(bench) {
  const subjects = [
    (name) => ({ command: `${name} deploy` }),
    (name) => ({ command: `git ${name}` }),
    (name) => ({ path: `${name}/**`, access: 'write' }),
    (name) => ({ host: `${name}.example.com` }),
    (name) => ({ tool: `mcp__${name}__*` }),
  ];
  const rule = (name, at) => ({ id: name, decision: 'deny', reason: 'No', ...subjects[at % subjects.length](name) });
  const rows = await growth(bench, 'rules', [10, 100, 1000, 10_000], (names) => ({ rules: names.map(rule) }));
  table('User rules on commands, paths, hosts and tools', ['Policy', 'createGuard()', 'Median', 'p99'], rows);
}

export async function tenants({ workspace, traffic, scaled }) {
  const rows = [];
  for (const length of new Set([10, scaled(1000, 10)])) {
    const guard = guardIn(workspace);
    const users = Array.from({ length }, (_, at) => nameOf(at)).map((id) => ({
      id,
      tenant: id,
      root: join(workspace.home, 'tenants', id),
    }));
    for (const { root } of users) mkdirSync(root, { recursive: true });
    const hooks = [];
    const binding = await timeEach(users, (user) => hooks.push(hookOf(guard.as(user))));
    const callsOf = (calls) => calls.map((call, at) => [hooks[at % length], before(users[at % length], call)]);
    const run = ([hook, event]) => hook(event);
    const first = await timeEach(callsOf(users.map((_, at) => traffic[at % traffic.length])), run);
    const later = await timeEach(callsOf(traffic), run);
    rows.push([count(length), duration(median(binding)), duration(median(first)), ...spread(later)]);
  }
  table('Tenants, taking turns', ['Tenants', 'as()', 'First call', 'Later calls, median', 'p99'], rows);
}
