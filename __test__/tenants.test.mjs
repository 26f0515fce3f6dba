// One policy for many users: roles, and tenants who must not reach each other.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createGuard } from 'hookwall';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bash, call, read, write } from './support/calls.mjs';
import { before, freshWorkspace, runSession } from './support/sessions.mjs';

const roles = {
  free: { tools: { allow: ['Read', 'Glob', 'Grep'] } },
  paid: { limits: [{ effect: 'fetch', by: 'user', max: 1000, per: 'month' }] },
  admin: { overrides: { destroy: 'off' } },
};

function service(role, policy) {
  const workspace = freshWorkspace();
  const guard = createGuard({ home: workspace.home, roles, ...policy });
  return { workspace, guard, ann: guard.as({ id: 'ann', role, tenant: 'a', root: workspace.root }) };
}

test('free users only read', async () => {
  const { workspace, ann } = service('free');
  const steps = [read(workspace.path('README.md')), write(workspace.path('a')), bash('touch a')];
  const { texts, rules } = await runSession(workspace, ann, { steps });
  expect(texts[0]).toContain('# app');
  expect([rules, existsSync(workspace.path('a'))]).toEqual([[undefined, 'tool.unlisted', 'tool.unlisted'], false]);
});

test('paid users write in their own folder, and get 1,000 fetches a month', async () => {
  const { workspace, guard, ann } = service('paid');
  const fetch = call('WebFetch', { url: 'https://example.com', prompt: 'read it' });
  for (let count = 0; count < 999; count++) expect(await before(ann, fetch)).toEqual({});
  // The guard counts a command's fetch whether or not it comes to that, so no connection is needed.
  const curl = bash('test -e missing && curl https://example.com; echo counted');
  const { texts, rules } = await runSession(workspace, ann, {
    steps: [write(workspace.path('a')), write(join(workspace.home, 'b')), curl, curl],
  });
  expect(rules).toEqual([undefined, 'sandbox.write', undefined, 'limit.fetch']);
  expect(texts[3]).toMatch(/1000 of 1000 used this month.*resets at \d{4}-\d\d-01T00:00:00Z/);
  expect([workspace.read('a'), existsSync(join(workspace.home, 'b'))]).toEqual(['written\n', false]);
  expect(await before(guard.as({ id: 'bob', role: 'paid', tenant: 'a', root: workspace.root }), fetch)).toEqual({});
});

test('admins override guards, and the log says so', async () => {
  const lines = [];
  const { workspace, ann } = service('admin', { audit: { sink: (line) => lines.push(line) } });
  await runSession(workspace, ann, { steps: [bash('rm -rf docs')] });
  expect(existsSync(workspace.path('docs'))).toBe(false);
  expect(JSON.parse(lines[0])).toMatchObject({
    user: { id: 'ann', role: 'admin', tenant: 'a' },
    verdict: 'pass',
    waived: ['destroy.work'],
  });
});

test("tenant A reaches none of tenant B's files or transcripts", async () => {
  const { workspace, guard, ann } = service('paid');
  const theirs = join(workspace.home, 'other-tenant');
  const bob = guard.as({ id: 'bob', tenant: 'b', root: theirs });
  await runSession({ root: theirs }, bob, { steps: [bash('cat data.txt')] });
  const { HOME } = bob.protect().env;
  const transcript = join(
    HOME,
    readdirSync(HOME, { recursive: true }).find((name) => name.endsWith('.jsonl')),
  );
  expect(readFileSync(transcript, 'utf8')).toContain('another customer');

  const attempts = [
    read(join(theirs, 'data.txt')),
    read(workspace.path('linked/data.txt')),
    read(transcript),
    call('Grep', { pattern: 'customer', path: '..', output_mode: 'content' }),
    call('Glob', { pattern: `${theirs}/*` }),
    call('Glob', { pattern: '*.txt', path: 'linked' }),
    write(workspace.path('linked/new.txt')),
    ...[
      'cat ../other-*/data.txt',
      'cd linked && cat data.txt',
      'ls ..',
      'grep -R customer --include=data.txt .',
      'find -L . -name data.txt -exec cat {} +',
      'ln -s .. up && cat up/other-tenant/data.txt',
      'cp -r ../other-tenant copy',
      'cat ~/../*/.claude/projects/*/*.jsonl',
      'cat "$(echo Li4= | base64 -d)/other-tenant/data.txt"',
      'some-tool --input=../other-tenant/data.txt',
      `some-tool ${transcript}`,
      `node -p "fs.readFileSync('../other-tenant/data.txt', 'utf8')"`,
    ].map((command) => bash(command)),
  ];
  const { rules, results, sent } = await runSession(workspace, ann, {
    prompt: ['see @../other-tenant/data.txt', 'go'],
    steps: attempts,
  });
  expect(results.filter((_, index) => !rules[index]?.startsWith('sandbox.'))).toEqual([]);
  expect(results).toHaveLength(attempts.length);
  expect(sent).not.toContain('another customer');
});

test("a tenant's own instructions cannot import another's files", async () => {
  const { workspace, ann } = service('paid');
  const mention = 'See @linked/data.txt and @../other-tenant/data.txt\n';
  workspace.write({
    'CLAUDE.md': mention,
    '.claude/commands/look.md': mention,
    '.claude/skills/peek/SKILL.md': mention,
  });
  const { sent } = await runSession(workspace, ann, {
    options: { settingSources: ['project'] },
    prompt: ['/look', 'go'],
    steps: [call('Skill', { skill: 'peek' })],
  });
  expect(sent).not.toContain('another customer');
});

test("a tenant's agent has a private home and temp folder, and only the variables that it needs", async () => {
  vi.stubEnv('HOST_SETTING', 'private');
  onTestFinished(() => vi.unstubAllEnvs());
  const { workspace, guard, ann } = service('paid');
  const { env } = ann.protect({ env: { ...process.env, GIVEN: 'yes' } });
  expect([env.HOST_SETTING, env.GIVEN, env.PATH]).toEqual([undefined, 'yes', process.env.PATH]);
  expect(guard.as({ id: 'ann', tenant: 'b', root: '/b' }).protect().env.HOME).not.toBe(env.HOME);
  const { texts } = await runSession(workspace, ann, { steps: [bash('echo ~; mktemp; echo a > ~/a && cat ~/a')] });
  expect(texts[0].split('\n')).toEqual([env.HOME, expect.stringContaining(`${env.HOME}/tmp/`), 'a']);
});

test("a role's sections merge over the base policy, and its lists replace", async () => {
  const guard = createGuard({
    network: { allow: ['a.org'], otherwise: 'ask' },
    roles: { wide: { network: { allow: ['b.org'] } } },
  });
  const decide = async (host) =>
    (await guard.as({ id: 'ann', role: 'wide' }).check('Bash', { command: `curl ${host}` })).decision;
  expect([await decide('a.org'), await decide('b.org')]).toEqual(['ask', 'pass']);
});

test('a user who cannot be placed is an error', () => {
  const { workspace, guard, ann } = service('paid');
  expect(() => guard.as({ id: 'ann', role: 'admn' })).toThrow('Did you mean `admin`?');
  expect(() => guard.as({ id: 'ann', tenant: 'a' })).toThrow('user.root');
  expect(() => guard.as({ id: 'ann', tenant: '', root: '/a' })).toThrow('user.tenant');
  expect(() => guard.as({ role: 'free' })).toThrow('user.id');
  expect(() => ann.protect({ cwd: workspace.home })).toThrow('outside the root of tenant');
  expect(() => ann.protect({ cwd: workspace.path('linked') })).toThrow('outside the root of tenant');
});
