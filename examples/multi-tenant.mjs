// One policy for a whole service: roles, tenants, a quota and an audit log. The model is a script, so no API key is needed.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { createGuard } from 'hookwall';
import { runScriptedAgent } from 'hookwall/testing';

const service = realpathSync(mkdtempSync(join(tmpdir(), 'hookwall-service-')));
process.on('exit', () => rmSync(service, { recursive: true }));
for (const tenant of ['acme', 'globex']) {
  mkdirSync(join(service, tenant, 'reports'), { recursive: true });
  writeFileSync(join(service, tenant, 'reports/sales.txt'), `sales of ${tenant}\n`);
}

// Compiled once, when the service starts. The counters and the tenants' private homes go under `home`.
const guard = createGuard({
  home: service,
  audit: { file: join(service, 'audit.jsonl') },
  roles: {
    free: { tools: { allow: ['Read'] } },
    paid: { limits: [{ tool: 'Bash', by: 'user', max: 2, per: 'month' }] },
    admin: { overrides: { 'destroy.work': 'off' } },
  },
});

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
  'ls',
  'touch c.txt',
]);
await serve({ id: 'ada', role: 'admin', tenant: 'globex' }, ['rm -r reports']);
await guard.close();

const log = readFileSync(join(service, 'audit.jsonl'), 'utf8').trim().split('\n');
const calls = log.map((line) => JSON.parse(line)).filter((record) => record.verdict);
console.table(
  calls.map(({ user, input, verdict, rule = '', waived = [] }) => {
    return { ...user, command: input.command, verdict, rule, waived: waived.join() };
  }),
);

assert.deepEqual(
  calls.map(({ rule, verdict }) => rule ?? verdict),
  ['tool.unlisted', 'sandbox.read', 'pass', 'pass', 'limit.Bash', 'pass'],
);
assert.deepEqual(readdirSync(join(service, 'acme')), ['b.txt', 'reports']);
assert.deepEqual(readdirSync(join(service, 'globex')), []);
