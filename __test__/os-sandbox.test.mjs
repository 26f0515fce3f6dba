// `sandbox: { os: true }`: what a program does once it runs, which no hook can see.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createGuard, protect } from 'hookwall';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bash } from './support/calls.mjs';
import { freshWorkspace, runSession } from './support/sessions.mjs';

const works = (program, ...words) => spawnSync(program, words).status === 0;
const canSandbox =
  works('socat', '-V') && works('bwrap', '--ro-bind', '/', '/', '--unshare-all', '--proc', '/proc', 'true');
if (!canSandbox) console.warn('Skipping the OS sandbox: it needs socat, and bubblewrap with user namespaces.');

/** The guard reads neither an installed package's code nor paths in base64. */
const PROBE = `const fs = require('fs');
const [action, ...names] = process.argv.slice(2);
console.log(names.map((name) => {
  try {
    action === 'read' ? fs.readFileSync(atob(name)) : fs.appendFileSync(atob(name), '#');
    return 'yes';
  } catch {
    return 'no';
  }
}).join(' '));`;
const probe = (action, paths, more) =>
  bash(`node node_modules/probe/index.cjs ${action} ${paths.map(btoa).join(' ')}`, more);
const withProbe = () => freshWorkspace({ 'node_modules/probe/index.cjs': PROBE, 'app/[id]/.env': 'A=1\n' });

describe.skipIf(!canSandbox)('under bubblewrap', () => {
  const os = { sandbox: { os: true } };

  test('a program cannot open a secret file by a computed name, nor write outside the root', async () => {
    const secrets = [
      '.env',
      'notes.txt',
      'apps/api/.env',
      'app/[id]/.env',
      'certs/server.key',
      '../.config/gh/hosts.yml',
    ];
    const steps = [
      probe('read', secrets),
      probe('read', ['.env'], { dangerouslyDisableSandbox: true }),
      probe('read', ['.env.example', 'src/index.ts', '../Documents/notes.txt']),
      probe('write', ['.env', '../Documents/notes.txt', 'src/index.ts', 'new.txt']),
    ];
    const hooksOnly = await runSession(withProbe(), createGuard(), { steps });
    expect(hooksOnly.texts).toEqual(['yes yes yes yes yes yes', 'yes', 'yes yes yes', 'yes yes yes yes']);
    const enforced = await runSession(withProbe(), createGuard(os), { steps });
    expect(enforced.texts).toEqual(['no no no no no no', 'no', 'yes yes yes', 'no no yes yes']);
  });

  test('git commit -a works where a dotenv file is committed, and leaves that file as it was', async () => {
    const workspace = freshWorkspace({ 'apps/web/.env': 'PORT=3000\n' });
    const git = 'git -c user.name=agent -c user.email=agent@example.com';
    const commit = `${git} add -f apps/web/.env && ${git} commit -qm Settings`;
    spawnSync('sh', ['-c', commit], { cwd: workspace.root, env: { PATH: process.env.PATH, HOME: workspace.home } });
    const steps = [bash(`echo // >> src/index.ts && ${git} commit -qam Edit && git show --format= --name-only`)];
    const { texts } = await runSession(workspace, createGuard(os), { steps });
    expect(texts).toEqual([expect.stringContaining('src/index.ts')]);
    expect(texts[0]).not.toContain('.env');
  });

  test("a program can write only in the policy's folders, and never in the audit log", async () => {
    const workspace = withProbe();
    const sandbox = { os: true, write: ['build', '~/Documents'] };
    const guard = createGuard({ sandbox, audit: { file: workspace.path('build/audit.jsonl') } });
    const steps = [probe('write', ['build/new.js', '../Documents/notes.txt', 'src/index.ts', 'build/audit.jsonl'])];
    expect((await runSession(workspace, guard, { steps })).texts).toEqual(['yes yes no no']);
  });

  test("a tenant's program sees no other tenant, and ordinary tools work", async () => {
    const workspace = withProbe();
    const guard = createGuard(os).as({ id: 'ann', tenant: 'a', root: workspace.root });
    const { texts } = await runSession(workspace, guard, {
      options: { allowedTools: ['Bash'] },
      steps: [
        probe('read', ['../other-tenant/data.txt', 'linked/data.txt', '.env', 'src/index.ts']),
        bash(
          'git log --format=%s && grep -rl hello src && find docs -type f && echo ok > "$TMPDIR/a" && cat "$TMPDIR/a"',
        ),
      ],
    });
    expect(texts).toEqual(['no no no yes', 'Start\nsrc/index.ts\ndocs/environment.md\nok']);
  });

  test.each([
    [undefined, 1],
    [{ allow: ['127.0.0.1'] }, 1],
    [{ allow: ['example.com'] }, 0],
    [{ deny: ['127.0.0.1'] }, 0],
  ])('with network %j, a program makes %i connection', async (network, expected) => {
    let requests = 0;
    const server = createServer((_, response) => response.end(`request ${++requests}`)).listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await once(server, 'listening');
    const curl = ['-sS', '--noproxy', '', `http://127.0.0.1:${server.address().port}`];
    const program = `require('child_process').spawnSync('curl', ${JSON.stringify(curl)}, { stdio: 'inherit' })`;
    const workspace = freshWorkspace({ 'node_modules/fetch/index.cjs': program });
    const { rules } = await runSession(workspace, createGuard({ ...os, network }), {
      steps: [bash('node node_modules/fetch/index.cjs')],
    });
    expect([rules[0], requests]).toEqual([undefined, expected]);
  });

  test("a command still needs the host's permission", async () => {
    const workspace = freshWorkspace();
    await runSession(workspace, createGuard(os), { options: { allowedTools: [] }, steps: [bash('touch ran')] });
    expect(existsSync(join(workspace.root, 'ran'))).toBe(false);
  });
});

describe("the caller's own settings", () => {
  const settings = (sandbox, policy) =>
    protect({ cwd: '/app', sandbox }, { sandbox: { os: true }, network: { allow: ['*.example.com'] }, ...policy })
      .sandbox;

  test('are merged in', () => {
    const own = {
      enableWeakerNestedSandbox: true,
      filesystem: { allowWrite: ['/cache'] },
      network: { allowedDomains: ['a.org'] },
    };
    expect(settings(own)).toMatchObject({
      enabled: true,
      failIfUnavailable: true,
      autoAllowBashIfSandboxed: false,
      enableWeakerNestedSandbox: true,
      filesystem: { allowWrite: ['/app', '/cache'] },
      network: { allowedDomains: ['*.example.com', 'a.org'], strictAllowlist: true },
    });
  });

  test.each([
    { enabled: false },
    { failIfUnavailable: false },
    { allowUnsandboxedCommands: true },
    { excludedCommands: ['docker'] },
    { filesystem: { disabled: true } },
  ])('cannot leave a way out: %j', (own) => {
    expect(() => settings(own)).toThrow(`options.sandbox.${Object.keys(own)[0]}`);
  });

  test('are all there is in observe mode, or without `os`', () => {
    expect([settings(undefined, { mode: 'observe' }), settings({ enabled: false }, { sandbox: true })]).toEqual([
      undefined,
      { enabled: false },
    ]);
  });
});
