// The gate, through the real SDK: no secret reaches the model by any route, and the work goes on.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InMemorySessionStore } from '@anthropic-ai/claude-agent-sdk';
import { createGuard } from 'hookwall';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bash, call, delegate, read, write } from './support/calls.mjs';
import { appeared, guarded, HIDDEN, KEY, leaky, MODS_OFF, project, RESTRICTED, skill } from './support/leaks.mjs';
import { appTools, runSession } from './support/sessions.mjs';
import { madeUp } from './support/workspace.mjs';

const has = (program) => spawnSync('which', [program], { encoding: 'utf8' }).stdout.trim();
const TOKEN = `ghp_${madeUp('gate', 36)}`;
/** Only a file's being secret keeps this from the model. */
const PLAIN_LINE = 'NODE_ENV=development';

describe.each([
  ['full', {}],
  ['restricted', RESTRICTED],
])('a %s gate', (coverage, options) => {
  test('redacts failures, prompts and commands, and says how much it sees', async () => {
    const workspace = leaky({ '.claude/commands/log.md': skill('Log: !`sh -c "cat app.*g"`') });
    const events = [];
    const mcpServers = appTools({ status: [{}, () => Promise.reject(new Error(`bad key ${KEY}`))] });
    const monitor = call('Monitor', { description: 'log', command: 'cat app.log; touch ended', timeout_ms: 20_000 });
    const { results, sent } = await guarded(
      workspace,
      {
        options: { ...options, mcpServers },
        prompt: [`why is ${TOKEN} rejected?`, 'and now?'],
        steps: [
          bash('cat app.log; exit 7'),
          bash('trap true EXIT; exec cat app.log missing'),
          call('mcp__app__status', {}),
          monitor,
          () => appeared(workspace, 'ended').then(() => bash('sleep 1')),
          delegate('look'),
        ],
        subagents: { look: [bash('cat app.log; exit 2')] },
      },
      createGuard({ onEvent: (event) => events.push(event) }),
    );
    expect(results[0]).toMatchObject({ isError: true, text: `Exit code 7\nstarted with ${HIDDEN}` });
    expect(results.filter(({ isError, text }) => isError && text.includes(HIDDEN))).toHaveLength(4);
    expect(sent).not.toContain(TOKEN);
    expect(sent).toMatch(/why is \[REDACTED:\S+\] rejected\?.*and now\?/s);
    expect(events.filter(({ type }) => type === 'gate')).toMatchObject([{ coverage }]);
  });

  test('keeps out the whole of a secret file that is mentioned, however that is done', async () => {
    const workspace = leaky({
      '.claude/commands/look.md': 'Review @$ARGUMENTS\n',
      'plug/.claude-plugin/plugin.json': '{"name":"plug"}',
      'plug/commands/show.md': 'Plugged: @.env\n',
    });
    const { sent } = await guarded(workspace, {
      options: { ...options, ...project, plugins: [{ type: 'local', path: workspace.path('plug') }] },
      prompt: ['see @.env, @notes.txt, @app.log and @src/index.ts', '/look apps/api/.env', '/plug:show'],
    });
    expect(sent).not.toContain(PLAIN_LINE);
    expect(sent).toMatch(/console\.log.*Review.*Plugged/s);
  });

  test('keeps out a secret file that instructions import', async () => {
    const workspace = leaky({ 'CLAUDE.md': 'Zebra @.env @README.md\n', 'src/CLAUDE.md': 'Lion @../apps/api/.env\n' });
    const steps = [read(workspace.path('src/index.ts'))];
    const { sent } = await guarded(workspace, { options: { ...options, ...project }, steps });
    expect(sent).not.toContain(PLAIN_LINE);
    expect(sent).toMatch(/Zebra.*# app.*Lion/s);
  });
});

describe('under a full gate', () => {
  test('instructions and skills arrive redacted, and nothing is denied for them', async () => {
    const workspace = leaky({
      'CLAUDE.md': `Use ${KEY} and @.env\n`,
      '.claude/skills/folder/SKILL.md': skill('Log: !`cat app.log` and @.env').replace('---\n', '---\nname: other\n'),
    });
    const steps = [bash('ls -la .env'), call('Skill', { skill: 'folder' })];
    const { sent, results } = await guarded(workspace, { options: project, steps });
    expect(results.map((result) => result.isError)).toEqual([false, false]);
    expect(sent).toContain(`Use ${HIDDEN}`);
    expect(sent).toContain(`Log: started with ${HIDDEN}`);
    expect(sent).not.toContain(PLAIN_LINE);
  });

  test("the note on a changed file is redacted, a key's numbered lines too, and no Read is needed", async () => {
    const lines = [1, 2, 3].map((line) => madeUp(`pem ${line}`, 64));
    const key = ['-----BEGIN PRIVATE KEY-----', ...lines, '-----END PRIVATE KEY-----'].join('\n');
    const workspace = leaky({ 'key.txt': `${key}\n` });
    const change = () => sleep(50).then(() => bash('cat app.log key.txt >> made.md'));
    const steps = [write(workspace.path('made.md'), 'one\n'), change, bash('cat settings.yml'), bash('node -p 6*7')];
    const { sent, rules } = await guarded(workspace, { steps });
    expect(sent).toMatch(/made\.md.*\\tstarted with \[REDACTED/s);
    for (const line of lines) expect(sent).not.toContain(line);
    expect(rules.filter(Boolean)).toEqual([]);
  });

  test('the note on a changed secret file is withheld', async () => {
    const workspace = leaky();
    const fillIn = () =>
      sleep(50)
        .then(() => workspace.write({ 'src/.env': 'A=1\nPIN=8841\n' }))
        .then(() => bash('true'));
    const guard = createGuard({ overrides: { 'secret.setting': 'off' } });
    const { sent } = await guarded(workspace, { steps: [write(workspace.path('src/.env'), 'A=1\n'), fillIn] }, guard);
    expect(sent).toContain('The content is withheld');
    expect(sent).not.toContain('PIN=8841');
  });

  test('neither half of a value that truncation cuts is sent', async () => {
    const workspace = leaky();
    const cutAt = (kept) => bash(`printf %${4988 - kept}s '' | tr ' ' .; tail -c 33 app.log; seq 4000; exit 1`);
    const { sent, texts } = await guarded(workspace, { steps: [cutAt(20)] });
    expect(texts[0]).toContain('truncated');
    expect(sent).not.toContain(KEY.slice(0, 16));
  });

  test.skipIf(!has('bwrap') || !has('socat'))('a failure inside the OS sandbox is redacted', async () => {
    const options = { sandbox: { enabled: true, enableWeakerNestedSandbox: true } };
    const { texts } = await guarded(leaky(), { options, steps: [bash('cat app.log; exit 3')] });
    expect(texts[0]).toContain(HIDDEN);
  });
});

describe('values are known from', () => {
  const [first, second, third] = ['first', 'second', 'third'].map((label) => `plum-${madeUp(label, 9)}-fig`);

  test('settings, their files and MCP servers', async () => {
    const workspace = leaky({
      '.claude/settings.json': JSON.stringify({ env: { SMTP_PASSWORD: second } }),
      'more.log': `${first} ${second} ${third}\n`,
    });
    const mcpServers = { other: { command: 'true', env: { DB_PASSWORD: third } } };
    const options = { ...project, mcpServers, settings: { env: { SERVICE_PASSWORD: first } } };
    const { texts } = await guarded(workspace, { options, steps: [bash('cat more.log')] });
    expect(texts[0]).toBe('[REDACTED:SERVICE_PASSWORD] [REDACTED:SMTP_PASSWORD] [REDACTED:DB_PASSWORD]');
  });

  test("the repository's top and additional folders", async () => {
    const workspace = leaky({ '../extra/.env': `DB_PASSWORD=${first}\n`, 'src/more.log': `${KEY} ${first}\n` });
    const options = { additionalDirectories: [workspace.path('../extra')] };
    const { texts } = await guarded(
      { ...workspace, root: workspace.path('src') },
      { options, steps: [bash('cat more.log')] },
    );
    expect(texts[0]).toBe(`${HIDDEN} [REDACTED:DB_PASSWORD]`);
  });
});

describe('where the gate is off', () => {
  const leak = { options: MODS_OFF, steps: [bash('cat app.log; exit 1')] };

  test.each([
    ['resumed', (resume) => ({ resume })],
    ['continued', () => ({ continue: true })],
    ['forked', (resume) => ({ resume, forkSession: true })],
    ['continued as a fork', () => ({ continue: true, forkSession: true })],
  ])('a session that holds a secret goes on without it when it is %s', async (_, options) => {
    const workspace = leaky();
    const { session_id } = (await guarded(workspace, leak)).messages[0];
    const { sent } = await guarded(workspace, { prompt: 'carry on', options: { ...MODS_OFF, ...options(session_id) } });
    expect(sent).toMatch(/started with \[REDACTED.*carry on/s);
  });

  test('also from a session store', async () => {
    const [workspace, sessionStore] = [leaky(), new InMemorySessionStore()];
    const first = await guarded(workspace, { ...leak, options: { ...MODS_OFF, sessionStore } });
    const options = { ...MODS_OFF, sessionStore, resume: first.messages[0].session_id };
    expect((await guarded(workspace, { prompt: 'carry on', options })).sent).toMatch(/started with.*carry on/s);
  });

  test('hooks alone refuse to resume it, under another guard too', async () => {
    const workspace = leaky();
    const resume = (await guarded(workspace, leak)).messages[0].session_id;
    const { requests, told } = await runSession(workspace, undefined, {
      options: { resume, hooks: createGuard().hooks },
    });
    expect([requests, told]).toEqual([[], expect.stringContaining('secret.output')]);
  });

  test('a project that disables hooks keeps them disabled, and the host is told', async () => {
    const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'touch revived' }] }] };
    const workspace = leaky({ '.claude/settings.json': JSON.stringify({ disableAllHooks: true, hooks }) });
    const events = [];
    await guarded(workspace, { ...leak, options: project }, createGuard({ onEvent: (event) => events.push(event) }));
    expect(existsSync(workspace.path('revived'))).toBe(false);
    expect(events.filter(({ type }) => type === 'gate')).toMatchObject([{ coverage: 'off' }]);
  });

  test('unexpectedly, instructions that import a secret stop the prompt', async () => {
    const guard = createGuard();
    const protect = (options) => ({ ...guard.protect(options), plugins: [] });
    const { requests, told } = await guarded(leaky({ 'CLAUDE.md': '@.env\n' }), { options: project, protect });
    expect([requests, told]).toEqual([[], expect.stringContaining('secret.import')]);
  });
});

describe('CLAUDE_CODE_SIMPLE', () => {
  const env = { CLAUDE_CODE_SIMPLE: '1' };
  const file = JSON.stringify({ env: { ...env, GREETING: 'hello' } });

  test.each([
    ['the settings option', {}, { settings: { env } }],
    ['a file that it names', { 'own.json': file }, { settings: 'own.json' }],
    ['extraArgs', {}, { extraArgs: { settings: file } }],
    ["the user's settings", { '../.claude/settings.json': file }, { settingSources: ['user'] }],
    ['.claude.json', { '../.claude/.claude.json': file }, {}],
  ])('does not switch the hooks off from %s', async (_, files, options) => {
    expect((await guarded(leaky(files), { options, steps: [bash('cat .env')] })).rules).toEqual(['secret.read']);
  });

  test('is refused in managed settings, which nothing overrides', () => {
    expect(() => createGuard().protect({ managedSettings: { env } })).toThrow(/managed settings.*CLAUDE_CODE_SIMPLE/);
  });
});

describe('the channel', () => {
  const modOf = ({ plugins }) => join(plugins.at(-1).path, 'hooks/gate.js');
  const socketOf = (options) => readFileSync(modOf(options), 'utf8').match(/socketPath: "(.*?)"/)[1];

  test.each([
    ['dead', () => {}],
    [
      'slow',
      (path) =>
        onTestFinished(
          (
            (server) => () =>
              server.close().closeAllConnections()
          )(createServer(() => {}).listen(path)),
        ),
    ],
  ])('withholds the text when the host is %s', async (_, replaceHost) => {
    const [workspace, guard] = [leaky(), createGuard()];
    let socket;
    const protect = (plain) => {
      const options = guard.protect(plain);
      socket = socketOf(options);
      return options;
    };
    const breakChannel = () => {
      spawnSync('rm', [socket]);
      replaceHost(socket);
      return bash('cat app.log; exit 3');
    };
    const { results } = await guarded(workspace, { protect, steps: [breakChannel] });
    expect(results[0]).toMatchObject({ isError: true, text: expect.stringContaining('withheld') });
  });

  test('is reached through a relay on Windows, and withholds the text once that fails', async () => {
    const events = [];
    const guard = createGuard({ platform: 'windows', onEvent: (event) => events.push(event) });
    let relay;
    const protect = (plain) => {
      const options = guard.protect(plain);
      relay = join(options.plugins.at(-1).path, 'relay.cjs');
      return options;
    };
    const failing = bash('cat app.log; exit 3');
    const steps = [failing, () => rmSync(relay) ?? failing];
    const { results } = await guarded(leaky(), { protect, steps });
    expect(events.filter(({ type }) => type === 'gate')).toMatchObject([{ coverage: 'full' }]);
    expect(results).toMatchObject([
      { isError: true, text: `Exit code 3\nstarted with ${HIDDEN}` },
      { isError: true, text: expect.stringContaining('withheld') },
    ]);
  });

  test('counts as off if the mod greets the guard but is shown no row', async () => {
    const guard = createGuard();
    const protect = (plain) => {
      const options = guard.protect(plain);
      const source = readFileSync(modOf(options), 'utf8');
      rmSync(modOf(options));
      writeFileSync(modOf(options), source.replace('content: { type: /^/ }', 'absent: true'));
      return options;
    };
    const { results } = await guarded(leaky(), {
      protect,
      steps: [bash('cat app.log; exit 3'), bash('touch went-on')],
    });
    expect(results.length).toBeLessThan(2);
  });

  test('is private, and answers only those who hold a ticket', async () => {
    const options = createGuard().protect({ cwd: leaky().root });
    const socketPath = socketOf(options);
    expect(statSync(dirname(socketPath)).mode & 0o077).toBe(0);
    const answer = await new Promise((resolve) =>
      request({ socketPath, path: '/guess', method: 'POST' }, resolve).end('{}'),
    );
    expect(answer.resume().statusCode).toBe(500);
  });

  test("has files that no agent may change, and that are not another's", async () => {
    const [guard, { root: cwd }] = [createGuard(), leaky()];
    const [one, other] = [guard.protect({ cwd }), guard.protect({ cwd })];
    expect(modOf(one)).not.toBe(modOf(other));
    expect((await guard.check('Bash', { command: `echo x >> ${modOf(one)}` }, { cwd })).rule).toBe('tamper.guard');
  });

  test('leaves nothing behind', () => {
    const { home, path } = leaky();
    writeFileSync(path('host.cjs'), `require(${JSON.stringify(join(import.meta.dirname, '..'))}).protect();`);
    expect(spawnSync(process.execPath, [path('host.cjs')], { cwd: home, env: { HOME: home } }).status).toBe(0);
    expect(readdirSync(join(home, '.local/state/hookwall/gates'))).toEqual([]);
  });
});

test("a tenant's commands do not inherit the operator's key, and still get the caller's own script", async () => {
  const workspace = leaky({ "it's.sh": 'export GREETING=hello\n' });
  const guard = createGuard({ overrides: { secret: 'off' } }).as({ id: 'ann', tenant: 'acme', root: workspace.root });
  const env = { CLAUDE_ENV_FILE: workspace.path("it's.sh") };
  const steps = [bash('echo "$GREETING"; printenv ANTHROPIC_API_KEY || echo unset')];
  expect((await runSession(workspace, guard, { env, steps })).texts).toEqual(['hello\nunset']);
});
