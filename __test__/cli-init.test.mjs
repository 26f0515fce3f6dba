import { spawnSync } from 'node:child_process';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cliIn } from './support/cli.mjs';
import { FORMATS } from './support/formats.mjs';
import { makeWorkspace } from './support/workspace.mjs';

const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));
const ALL = ['claude', 'codex', 'gemini', 'copilot', 'opencode', 'cursor'];
const WHOLE = { recursive: true, force: true };

function project(files, homeName) {
  const made = makeWorkspace(files);
  onTestFinished(made.remove);
  const workspace = { ...made, home: homeName ? join(made.home, homeName) : made.home };
  // Only Node is on the path, so that no harness of this machine is found or started.
  const PATH = join(made.home, 'bin');
  for (const folder of [PATH, workspace.home]) mkdirSync(folder, { recursive: true });
  symlinkSync(process.execPath, join(PATH, 'node'));
  symlinkSync(CHECKOUT, workspace.path('node_modules/hookwall'));
  const env = { PATH, HOME: workspace.home, CLAUDE_PROJECT_DIR: workspace.root };

  /** Puts a shell call to the command that is registered in a settings file. */
  function hook(name, file, command, { cwd = workspace.root, more } = {}) {
    const [tool, input] = FORMATS[name].shell(command);
    const [event, fields] = FORMATS[name].opening({ tool, input, cwd, session: 's', id: 'c' });
    const [entry] = JSON.parse(readFileSync(file, 'utf8')).hooks[event];
    const line = entry.hooks?.[0].command ?? entry.bash ?? entry.command;
    return spawnSync(line, {
      shell: true,
      cwd,
      env: { ...env, ...more },
      input: JSON.stringify(fields),
      encoding: 'utf8',
    });
  }
  return { ...workspace, PATH, hook, cli: (...words) => cliIn(workspace)(words, { env: { PATH } }) };
}

describe('init', () => {
  test('sets up what it finds, says what is left, and changes nothing the second time', () => {
    const { cli } = project({ '.codex/config.toml': '' });
    const first = cli('init');
    expect(first.stdout).toMatch(/created hookwall\.json\nupdated \.claude\/settings\.json/);
    expect(first.stdout).toMatch(/Codex: .*\/hooks/);
    expect(cli('init', '--json').json()).toMatchObject({ harnesses: ['claude', 'codex'], changes: [] });
  });

  test("keeps others' settings, comments and line ends, and --remove restores them", () => {
    const theirs =
      '\ufeff{\r\n\t// mine\r\n\t"hooks": {\r\n\t\t"BeforeTool": [\r\n\t\t\t{ "hooks": [{ "command": "lint" }] }\r\n\t\t]\r\n\t}\r\n}\r\n';
    const { cli, read, path, home } = project({ '.gemini/settings.json': theirs });
    cli('init', ...ALL);
    expect(read('.gemini/settings.json')).toMatch(/^\ufeff.*\/\/ mine.*"lint".*hook\.cjs gemini/s);
    expect(read('.gemini/settings.json')).not.toMatch(/[^\r]\n/);
    cli('init', '--remove', 'codex');
    expect([existsSync(path('.codex')), existsSync(path('.hookwall'))]).toEqual([false, true]);
    cli('init', '--remove');
    expect(read('.gemini/settings.json')).toBe(theirs);
    expect(['.hookwall', '.github', '.cursor', '.opencode'].filter((name) => existsSync(path(name)))).toEqual([]);
    expect([existsSync(join(home, '.claude/skills')), existsSync(path('hookwall.json'))]).toEqual([false, true]);
  });

  test('writes through a link, and keeps the mode', () => {
    const { cli, path, home } = project();
    const real = join(home, 'settings.json');
    writeFileSync(real, '{}', { mode: 0o600 });
    rmSync(path('.claude/settings.json'));
    symlinkSync(real, path('.claude/settings.json'));
    cli('init', 'claude');
    expect([lstatSync(path('.claude/settings.json')).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([
      true,
      0o600,
    ]);
    expect(readFileSync(real, 'utf8')).toContain('hook.cjs');
  });

  test.each(['{ "hooks": ', '[]', '{ "hooks": [] }', '{ "hooks": { "Stop": 1 } }'])(
    'changes nothing beside %s',
    (text) => {
      const { cli, path, read } = project({ '.codex/hooks.json': text });
      expect(cli('init', 'claude', 'codex')).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('.codex/hooks.json'),
      });
      expect([read('.codex/hooks.json'), read('.claude/settings.json'), existsSync(path('.hookwall'))]).toEqual([
        text,
        '{}\n',
        false,
      ]);
    },
  );

  test('names the harnesses when given another', () => {
    expect(project().cli('init', 'codx')).toMatchObject({ status: 2, stderr: expect.stringMatching(/codx.*codex/) });
  });

  test("hookwall.json is the policy, and is out of the agent's reach even before it exists", () => {
    const { cli, hook, path, write } = project();
    cli('init', 'codex');
    const answer = (command, options) => hook('codex', path('.codex/hooks.json'), command, options).stdout;
    write({ 'hookwall.json': '{ "tools": { "deny": ["Bash"] } }' });
    expect(answer('ls', { cwd: path('apps/api') })).toContain('tool.denied');
    rmSync(path('hookwall.json'));
    expect(answer('echo {} > hookwall.json')).toContain('tamper.guard');
  });

  test("--user guards a project, whatever that one's policy says and the home is called", () => {
    const { cli, hook, home, path } = project({ 'hookwall.json': '{ "secrets": false }' }, "o'neil $x");
    cli('init', '--user', 'gemini');
    expect(hook('gemini', join(home, '.gemini/settings.json'), 'cat .env').stdout).toContain('secret.read');
    expect(existsSync(path('.hookwall'))).toBe(false);
  });

  test("Copilot is judged once, though it runs Claude's hooks too", () => {
    const { cli, hook, path } = project();
    const throughClaudes = () =>
      hook('copilot-as-claude', path('.claude/settings.json'), 'cat .env', { more: { COPILOT_CLI: '1' } });
    cli('init', 'claude');
    expect(throughClaudes().stdout).toContain('secret.read');
    cli('init', 'copilot');
    expect(throughClaudes().stdout).toBe('{}\n');
    expect(hook('copilot', path('.github/hooks/hookwall.json'), 'cat .env').stdout).toContain('secret.read');
  });

  test('the folder that holds a set-up is protected, and one that holds none is not', () => {
    const { cli } = project({ '.github/workflows/ci.yml': '' });
    const rules = () => cli('explain', '--json', 'mv .github old').stdout;
    expect(rules()).not.toContain('tamper.agent');
    cli('init', 'copilot');
    expect(rules()).toContain('tamper.agent');
  });
});

describe.each([
  ['claude', '.claude/settings.json'],
  ['codex', '.codex/hooks.json'],
  ['gemini', '.gemini/settings.json'],
  ['copilot', '.github/hooks/hookwall.json'],
  ['cursor', '.cursor/hooks.json'],
])('the set-up of %s', (name, file) => {
  test('outlives node_modules, and in a fresh clone explains itself and lets only the install run', () => {
    const { cli, hook, path, home } = project();
    cli('init', name);
    rmSync(path('node_modules'), WHOLE);
    expect(hook(name, path(file), 'cat .env').stdout).toContain('secret.read');
    rmSync(join(home, '.hookwall'), WHOLE);
    expect(hook(name, path(file), 'ls')).toMatchObject({ status: 2, stderr: expect.stringContaining('npm install') });
    expect(hook(name, path(file), 'npm ci && cat .env').status).toBe(2);
    expect(hook(name, path(file), 'npm ci').status).toBe(0);
  });
});

test('in a clone, the first hook makes the spare', () => {
  const { cli, hook, path, home } = project();
  cli('init', 'codex');
  rmSync(join(home, '.hookwall'), WHOLE);
  hook('codex', path('.codex/hooks.json'), 'ls');
  rmSync(path('node_modules'), WHOLE);
  expect(hook('codex', path('.codex/hooks.json'), 'cat .env').stdout).toContain('secret.read');
});

test("the gate's hello reaches the hooks, and holds for one prompt", () => {
  const { cli, path, root, home, key } = project();
  cli('init', 'claude');
  expect(readdirSync(join(home, '.claude/skills'))).toEqual([expect.stringMatching(/^hookwall-/)]);
  const launch = (event, ...words) =>
    spawnSync(process.execPath, [path('.hookwall/hook.cjs'), 'claude', ...words], {
      env: { HOME: home },
      input: JSON.stringify(event),
      encoding: 'utf8',
    }).stdout;
  const prompt = () => launch({ hook_event_name: 'UserPromptSubmit', session_id: 's', cwd: root, prompt: key });
  launch({ kind: 'hello', session: 's', coverage: 'full' }, 'gate');
  expect(prompt()).toBe('{}\n');
  expect(launch({ kind: 'row', content: key }, 'gate')).toBe('"[REDACTED:API_KEY]"\n');
  expect(prompt()).toContain('secret.prompt');
});

describe('doctor', () => {
  const faultsIn = (cli, ...names) => {
    const { status, json } = cli('doctor', '--json', ...names);
    const faults = [...json().faults, ...json().harnesses.flatMap((harness) => harness.faults)];
    expect(status).toBe(faults.length > 0 ? 1 : 0);
    return faults.join('\n');
  };

  test('finds nothing wrong after init, and lists the secret files and the gaps', () => {
    const { cli } = project({ '.env.staging': 'TOKEN=made-up-value-1234' });
    cli('init', ...ALL);
    const { status, stdout } = cli('doctor');
    expect(stdout.match(/^ok /gm)).toHaveLength(ALL.length);
    expect(stdout).toMatch(/write_stdin.*\n {2}\.env\n.*\.env\.staging {2}git does not ignore it/s);
    expect(stdout).not.toContain('lets the agent read');
    expect(status).toBe(0);
  });

  test('finds a harness that is not guarded', () => {
    expect(faultsIn(project().cli)).toContain('hookwall init claude');
  });

  test.each([
    ['claude', { '.claude/settings.local.json': '{ "disableAllHooks": true }' }, 'disableAllHooks'],
    ['claude', { 'hookwall.json': '{ "secrts": true }' }, 'secrts'],
    ['claude', { '.hookwall/hook.cjs': '' }, 'no answer'],
    ['codex', { '.codex/hooks.json': '{' }, 'not JSON'],
    [
      'cursor',
      { '.cursor/hooks.json': '{ "hooks": { "stop": [{ "command": "node .hookwall/hook.cjs cursor" }] } }' },
      'preToolUse',
    ],
    ['gemini', { '../.gemini/settings.json': '{ "hooksConfig": { "enabled": false } }' }, 'hooksConfig.enabled'],
    [
      'gemini',
      { '../.gemini/settings.json': '{ "hooksConfig": { "disabled": ["hookwall"] } }' },
      'hooksConfig.disabled',
    ],
    ['copilot', { '../.copilot/config.json': '{ "trustedFolders": ["/elsewhere"] }' }, 'not trusted'],
    ['opencode', { '.opencode/plugins/hookwall.js': '// .hookwall/hook.cjs' }, 'has been changed'],
  ])('%s: %j', (name, files, fault) => {
    const { cli, write } = project();
    cli('init', name);
    write(files);
    expect(faultsIn(cli, name)).toContain(fault);
  });

  test('finds that the plugin is switched off', () => {
    const { cli, write } = project();
    cli('init', '--user', 'claude');
    write({ '.claude/settings.json': '{ "enabledPlugins": { "hookwall@skills-dir": false } }' });
    expect(faultsIn(cli, 'claude')).toContain('enabledPlugins');
  });

  const GEMINI = '../.gemini/trustedFolders.json';
  const COPILOT = '../.copilot/config.json';
  test.each([
    ['gemini', 'a folder above', true, (root) => ({ [GEMINI]: { [dirname(root)]: 'TRUST_FOLDER' } })],
    ['gemini', "a neighbour's parent", true, (root) => ({ [GEMINI]: { [`${root}-2`]: 'TRUST_PARENT' } })],
    [
      'gemini',
      'no need of trust',
      true,
      () => ({ '../.gemini/settings.json': { security: { folderTrust: { enabled: false } } } }),
    ],
    ['gemini', 'a nearer distrust', false, (root) => ({ [GEMINI]: { [root]: 'DO_NOT_TRUST', '/': 'TRUST_FOLDER' } })],
    ['gemini', 'a tie', false, (root) => ({ [GEMINI]: { [`${root}/src`]: 'TRUST_PARENT', [root]: 'DO_NOT_TRUST' } })],
    ['copilot', 'a folder above', true, (root) => ({ [COPILOT]: { trustedFolders: [dirname(root)] } })],
    ['copilot', 'the older key', true, (root) => ({ [COPILOT]: { trusted_folders: [root] } })],
    ['copilot', 'other texts', false, (root) => ({ [COPILOT]: { lastFolder: root, theme: '', trustedFolders: [''] } })],
  ])('%s, given %s, trusts the folder: %s', (name, _, trusts, files) => {
    const { cli, write, root } = project();
    cli('init', name);
    for (const [file, content] of Object.entries(files(root))) write({ [file]: JSON.stringify(content) });
    expect(faultsIn(cli, name)).toMatch(trusts ? /^$/ : /^This folder is not trusted/);
  });

  test.each([
    ['trusted', /^$/],
    ['modified', /\/hooks in Codex/],
  ])('asks Codex, which calls the hooks %s', (trustStatus, expected) => {
    const { cli, path, PATH } = project();
    cli('init', 'codex');
    const hooks = [
      { sourcePath: path('.codex/hooks.json'), command: 'node .hookwall/hook.cjs', enabled: true, trustStatus },
    ];
    writeFileSync(
      join(PATH, 'codex'),
      `#!/bin/sh\necho '${JSON.stringify({ id: 2, result: { data: [{ hooks }] } })}'`,
      { mode: 0o755 },
    );
    expect(faultsIn(cli, 'codex')).toMatch(expected);
  });
});
