// One policy for a whole service: roles, tenants, a quota, approvals over HTTP, a live change and an audit log.
// The model is a script, so no API key is needed.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { createGuard } from 'hookwall';
import { runScriptedAgent } from 'hookwall/testing';

const service = realpathSync(mkdtempSync(join(tmpdir(), 'hookwall-service-')));
process.on('exit', () => rmSync(service, { recursive: true }));
for (const tenant of ['acme', 'globex']) {
  mkdirSync(join(service, tenant, 'reports'), { recursive: true });
  writeFileSync(join(service, tenant, 'reports/sales.txt'), `sales of ${tenant}\n`);
}

// Stands for the place where a person answers, such as a chat or a ticket.
const desk = createServer(async (request, response) => {
  const { user } = /** @type {{ user: import('hookwall').User }} */ (await json(request));
  response.end(JSON.stringify({ approve: user.role === 'paid', by: 'on-call', message: 'Keep a copy next time.' }));
}).listen(0, '127.0.0.1');
await once(desk, 'listening');
const { port } = /** @type {import('node:net').AddressInfo} */ (desk.address());

async function onAsk(question, { signal }) {
  const answer = await fetch(`http://127.0.0.1:${port}`, {
    method: 'POST',
    body: JSON.stringify(question),
    signal,
  });
  return answer.json();
}

// Compiled once, when the service starts. The counters and the tenants' private homes go under `home`.
/** @type {import('hookwall').Policy} */
const policy = {
  home: service,
  audit: { file: join(service, 'audit.jsonl') },
  approvals: { onAsk },
  roles: {
    free: { tools: { allow: ['Read'] } },
    paid: { limits: [{ tool: 'Bash', by: 'user', max: 2, per: 'month' }] },
    admin: { overrides: { 'destroy.work': 'off' } },
  },
};
const guard = createGuard(policy);

/** What the service does for each request. A real one calls `query({ prompt, options: forUser.protect(options) })`. */
async function serve(user, commands) {
  const root = join(service, user.tenant);
  const forUser = guard.as({ ...user, root });
  const run = await runScriptedAgent(query, {
    cwd: root,
    options: { allowedTools: ['Bash'] },
    protect: (options) => forUser.protect(options),
    steps: commands.map((command) => ({ name: 'Bash', input: { command } })),
  });
  assert.ifError(run.error);
}

await serve({ id: 'fay', role: 'free', tenant: 'acme' }, ['touch a.txt']);
await serve({ id: 'pat', role: 'paid', tenant: 'acme' }, [
  'cat ../globex/reports/*',
  'touch b.txt',
  'rm -r reports',
  'touch c.txt',
]);
await serve({ id: 'ada', role: 'admin', tenant: 'globex' }, ['rm -r reports']);

// Running sessions get the new policy at their next call.
guard.update({ ...policy, rules: [{ id: 'freeze', command: 'touch', decision: 'deny' }] });
await serve({ id: 'ada', role: 'admin', tenant: 'globex' }, ['touch d.txt']);
await guard.close();
desk.close().closeAllConnections();

const log = readFileSync(join(service, 'audit.jsonl'), 'utf8').trim().split('\n');
const calls = log.map((line) => JSON.parse(line)).filter((record) => record.verdict);
console.table(
  calls.map(({ user, input, verdict, rule = '', waived = [], approval }) => {
    return { ...user, command: input.command, verdict, rule, waived: waived.join(), approver: approval?.by ?? '' };
  }),
);

assert.deepEqual(
  calls.map(({ rule, verdict }) => rule ?? verdict),
  ['tool.unlisted', 'sandbox.read', 'pass', 'destroy.work', 'limit.Bash', 'pass', 'freeze'],
);
assert.equal(calls[3].approval.by, 'on-call');
assert.deepEqual(readdirSync(join(service, 'acme')), ['b.txt']);
assert.deepEqual(readdirSync(join(service, 'globex')), []);
