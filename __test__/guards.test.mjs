// The single guards, the policy's sections and protect()'s checks, without starting the SDK.
import { renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  blockDangerousCommands,
  blockPatterns,
  createGuard,
  protect,
  protectSecrets,
  restrictNetwork,
  sandboxPaths,
} from 'hookwall';
import { preToolUse, runHooks } from 'hookwall/testing';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { makeWorkspace } from './support/workspace.mjs';

let workspace;
beforeEach(() => {
  workspace = makeWorkspace();
});
afterEach(() => workspace.remove());

const guardOf = (policy) => createGuard({ root: workspace.root, home: workspace.home, ...policy });
const answer = async (hook, tool, input, cwd = workspace.root) =>
  (await runHooks(hook, preToolUse(tool, input, { cwd }))).decision;

/** Each case is a command, or a tool and its input, then the rule that must decide. */
async function expectRules(policy, cases) {
  const guard = guardOf(policy);
  for (const one of cases) {
    const [tool, input, rule] = one.length === 2 ? ['Bash', { command: one[0] }, one[1]] : one;
    expect((await guard.check(tool, input)).rule ?? 'pass', JSON.stringify(input)).toBe(rule);
  }
}

describe('single guards', () => {
  test('work in a root that does not exist', async () => {
    const [secrets, commands] = [protectSecrets(), blockDangerousCommands()];
    expect(await answer(secrets, 'Read', { file_path: '/fake/.env' }, '/fake')).toBe('deny');
    expect(await answer(secrets, 'Bash', { command: 'cat .e*' }, '/fake')).toBe('deny');
    expect(await answer(secrets, 'Write', { file_path: '/fake/a.ts', content: '' }, '/fake')).toBe('pass');
    expect(await answer(commands, 'Bash', { command: 'rm -rf *' }, '/fake')).toBe('deny');
    expect(await answer(commands, 'Bash', { command: 'rm -rf src' }, '/fake')).toBe('ask');
    expect(await answer(commands, 'Bash', { command: 'rm -rf dist' }, '/fake')).toBe('pass');
  });

  test('each keep to their own section', async () => {
    const calls = ['cat .env', 'git reset --hard', 'touch ../a', 'curl a.example'];
    const hooks = [
      protectSecrets(),
      blockDangerousCommands(),
      sandboxPaths({ home: workspace.home }),
      restrictNetwork({ allow: [] }),
    ];
    for (const [own, hook] of hooks.entries()) {
      const stopped = await Promise.all(
        calls.map(async (command) => (await answer(hook, 'Bash', { command })) !== 'pass'),
      );
      expect(stopped).toEqual(calls.map((_, index) => index === own));
    }
  });

  test('keep the first root when the agent changes folder', async () => {
    const hook = sandboxPaths({ home: workspace.home });
    expect(await answer(hook, 'Bash', { command: 'ls' })).toBe('pass');
    expect(await answer(hook, 'Bash', { command: 'touch a' }, workspace.home)).toBe('deny');
    expect(await answer(hook, 'Bash', { command: 'touch ../a' }, workspace.path('src'))).toBe('pass');
  });
});

describe('blockPatterns', () => {
  test('finds literals and regexes in the chosen tools and fields', async () => {
    const hook = blockPatterns({ block: ['internal-only', /tick\d+/i], tools: ['Write'], fields: ['content'] });
    expect(await answer(hook, 'Write', { file_path: 'a', content: 'see TICK42' })).toBe('deny');
    expect(await answer(hook, 'Write', { file_path: 'internal-only', content: 'tick' })).toBe('pass');
    expect(await answer(hook, 'Bash', { command: 'echo internal-only' })).toBe('pass');
  });

  test('takes ten thousand literals, and looks in nested fields', async () => {
    const hook = blockPatterns(Array.from({ length: 10_000 }, (_, index) => `word-${index}-end`));
    expect(await answer(hook, 'mcp__a__b', { items: [{ text: 'a word-9999-end' }] })).toBe('deny');
    expect(await answer(hook, 'mcp__a__b', { items: [{ text: 'a word-10000-end' }] })).toBe('pass');
  });

  test('says why a regex does not compile', () => {
    expect(() => blockPatterns([/a(?=b)/])).toThrow(/a\(\?=b\).*look-around/s);
  });
});

describe('the policy', () => {
  test.each([
    [{ sandbx: true }, /policy\.sandbx.*Did you mean `sandbox`/],
    [{ sandbox: { write: 'src' } }, /policy\.sandbox\.write.*"src"/],
    [{ preset: 'secret' }, /policy\.preset.*`secret`.*`secrets`/],
    [{ overrides: { 'git.forcepush': 'off' } }, /`git\.forcepush`.*`git\.force-push`/],
    [{ network: { allow: ['https://a.example/'] } }, /network\.allow.*not a host/],
    [{ tools: { allow: ['bash'] } }, /tools\.allow.*`Bash`/],
    [{ secrets: { files: ['a['] } }, /secrets\.files.*a\[/],
    [{ tools: { deny: new Set(['Bash']) } }, /deny cannot be a Set/],
    [{ rules: [{ id: 'a', command: 'Bash(npm publish:*)', decision: 'deny' }] }, /command alone: `npm publish`/],
    [{ rules: [{ id: 'a', command: /npm/, decision: 'deny' }] }, /a regex, expected a string/],
    [{ rules: [{ id: 'a', command: 'ls', decision: 'allow' }] }, /use `exempt`/],
    [null, /expected an object/],
  ])('%j is refused with its cause', (policy, message) => {
    expect(() => createGuard(policy)).toThrow(message);
  });

  test('overrides go by family, and a rule beats its family', async () => {
    const guard = guardOf({ overrides: { git: 'off', 'git.force-push': 'deny' } });
    expect(await guard.check('Bash', { command: 'git reset --hard' })).toMatchObject({
      decision: 'pass',
      waived: ['git.discard'],
    });
    expect(await guard.check('Bash', { command: 'git push -f' })).toMatchObject({ decision: 'deny' });
  });

  test('the secrets preset guards nothing else', () =>
    expectRules({ preset: 'secrets' }, [
      ['cat .env', 'secret.read'],
      ['sudo rm -rf src', 'pass'],
      ['sudo cat .env', 'secret.read'],
    ]));

  test('the container preset frees the machine, and keeps secrets, history and remote state', () =>
    expectRules({ preset: 'container' }, [
      ['sudo apt-get install -y jq && sudo rm -rf /var/lib/apt/lists/*', 'pass'],
      ['echo a > /etc/app.conf; npx prisma migrate reset; psql -h localhost -c "drop table a"', 'pass'],
      ['psql -h db.example.com -c "drop table a"', 'database.drop'],
      ['DATABASE_URL=postgres://db.example.com/a npx prisma migrate reset', 'database.reset'],
      ['sudo rm -rf .git', 'destroy.repository'],
      ['sudo cat .env', 'secret.read'],
      ['terraform destroy', 'infra.cloud'],
    ]));

  test('secret files can be added and excepted', async () => {
    workspace.write({ 'config/vault.txt': '# a word\nor two\n' });
    await expectRules({ secrets: { files: ['config/vault.txt'], except: ['.env.local'] } }, [
      ['cat config/v*', 'secret.read'],
      ['grep -r word config', 'secret.search'],
      ['cat .env.local', 'pass'],
    ]);
  });
});

describe('protect', () => {
  const hook = async () => ({});
  test.each([
    [{ hooks: { preToolUse: [{ hooks: [hook] }] } }, /`preToolUse`.*`PreToolUse`/],
    [{ hooks: { PreToolUse: [{ matcher: 'Write|edit', hooks: [hook] }] } }, /`edit`.*`Edit`/],
    [{ hooks: { PreToolUse: [{ matcher: 'Bash(git *)', hooks: [hook] }] } }, /matches no tool/],
    [{ hooks: { PreToolUse: [{ hooks: [protectSecrets] }] } }, /protectSecrets\(\)/],
    [{ hooks: { PreToolUse: [hook] } }, /expected a list/],
    [{ prompt: 'go', options: {} }, /only the SDK's options/],
    [{ rules: [] }, /second argument/],
    [{ extraArgs: { bare: null } }, /--bare/],
    [{ env: { CLAUDE_CODE_SIMPLE: '1' } }, /CLAUDE_CODE_SIMPLE/],
    [{ spawnClaudeCodeProcess: hook }, /disk: 'local'/],
  ])('refuses %j', (options, message) => {
    expect(() => protect(options)).toThrow(message);
  });

  test('a factory that is registered uncalled denies', async () => {
    const output = await protectSecrets(preToolUse('Bash', { command: 'ls' }));
    expect(output.hookSpecificOutput).toMatchObject({
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringContaining('protectSecrets()'),
    });
  });

  test('takes roots and aliases from the options, and denies an ask that nobody can answer', async () => {
    const options = {
      cwd: workspace.root,
      additionalDirectories: ['../Documents'],
      toolAliases: { Bash: 'mcp__ws__go' },
      env: { HOME: workspace.home },
    };
    const [guarded] = protect(options).hooks.PreToolUse[0].hooks;
    expect(await answer(guarded, 'mcp__ws__go', { command: 'touch ~/Documents/a' })).toBe('pass');
    expect(await answer(guarded, 'mcp__ws__go', { command: 'touch ~/a' })).toBe('deny');
    expect(
      await answer(protect({ ...options, canUseTool: hook }).hooks.PreToolUse[0].hooks[0], 'Bash', {
        command: 'touch ~/a',
      }),
    ).toBe('ask');
  });

  test('a remote disk is judged by names alone', () =>
    expectRules({ disk: 'remote' }, [
      ['cat notes.txt', 'pass'],
      ['cat .e*', 'secret.read'],
      ['cat ~/.ssh/*', 'secret.read'],
      ['rm -rf *', 'destroy.root'],
      ['rm -rf dist', 'pass'],
    ]));
});

describe('paths', () => {
  test('a root or a credential folder may itself be a link', async () => {
    const { home, root } = workspace;
    symlinkSync(root, join(home, 'shortcut'));
    renameSync(join(home, '.ssh'), join(home, 'keys'));
    symlinkSync('keys', join(home, '.ssh'));
    writeFileSync(join(home, 'keys/deploy'), 'made up');
    await expectRules({ root: join(home, 'shortcut') }, [
      [`touch ${root}/a`, 'pass'],
      [`rm -rf ${root}`, 'destroy.root'],
      ['cat ~/keys/deploy', 'secret.read'],
    ]);
  });

  test('a configured sandbox confines the shell and the file tools alike', () =>
    expectRules({ sandbox: { read: ['.', '~/Documents'], write: ['src'] } }, [
      ['cat ~/Documents/notes.txt > src/a; ls /dev/null; some-tool /api/users', 'pass'],
      ['cat linked/data.txt', 'sandbox.read'],
      ['ls ..', 'sandbox.read'],
      ['some-tool ../project-old/data.txt', 'sandbox.read'],
      ['grep -R customer .', 'sandbox.read'],
      ['grep -r customer .', 'pass'],
      ['touch docs/a', 'sandbox.write'],
      ['git -C ~/Documents commit -m a', 'sandbox.write'],
      ['git worktree add ../tree', 'sandbox.write'],
      ['cat "$(some-tool)"', 'sandbox.unknown'],
      ['touch "src/$(some-tool)"', 'sandbox.unknown'],
      ['Read', { file_path: join(workspace.home, 'project-old/data.txt') }, 'sandbox.read'],
      ['Glob', { pattern: '../**/*.txt' }, 'sandbox.read'],
      ['Glob', { pattern: '*/../../*' }, 'sandbox.read'],
      ['Grep', { pattern: 'a', path: ' ~/other-tenant ' }, 'sandbox.read'],
      ['Write', { file_path: workspace.path('README.md'), content: '' }, 'sandbox.write'],
    ]));

  test('output is regenerable only if git ignores it', async () => {
    workspace.write({ 'out/work.ts': 'work' });
    await expectRules({}, [['rm -rf out', 'destroy.work']]);
    workspace.write({ '.gitignore': '\uFEFFout/\r\n' });
    await expectRules({}, [['rm -rf out', 'pass']]);
  });

  test('a search sees a secret file that appeared since the last one, and says how to leave it out', async () => {
    const guard = guardOf();
    const search = () => guard.check('Bash', { command: 'grep -r NEW src' });
    expect((await search()).decision).toBe('pass');
    workspace.write({ 'src/deep/.env': 'NEW_TOKEN=Zk39qPw7Lm2V\n' });
    expect((await search()).reason).toContain("--exclude='.env*'");
  });

  test('a verdict on a search says nothing of the values', () =>
    expectRules({}, [
      [`grep -r API_KEY=${workspace.key.slice(0, 4)} .`, 'pass'],
      ['grep -r API_KEY=wrong .', 'pass'],
    ]));
});

test('every kind of tool is judged', () =>
  expectRules({}, [
    ['Monitor', { command: 'tail -f .env' }, 'secret.read'],
    ['MultiEdit', { file_path: '.env', edits: [{ old_string: 'API_KEY=', new_string: '# ' }] }, 'secret.write'],
    ['NotebookEdit', { notebook_path: '~/a.ipynb', new_source: '' }, 'sandbox.write'],
    ['Grep', { pattern: 'KEY', path: ' .env ', output_mode: 'content' }, 'secret.read'],
    ['ExitWorktree', { action: 'remove', discard_changes: true }, 'git.discard'],
    ['ExitWorktree', { action: 'keep' }, 'pass'],
    ['PowerShell', { command: 'Get-Content .env' }, 'secret.read'],
    ['mcp__fs__read_multiple_files', { paths: ['README.md', '.env'] }, 'secret.read'],
    ['mcp__fs__write_file', { path: join(workspace.home, 'a'), content: '' }, 'sandbox.write'],
    ['mcp__fs__get_file_info', { path: '.env' }, 'pass'],
    ['mcp__db__query', { sql: 'delete from users' }, 'database.all-rows'],
    ['mcp__docs__search', { query: 'drop table users' }, 'pass'],
    ['mcp__http__request', { method: 'DELETE', path: '/v1/users' }, 'pass'],
  ]));

test('the network policy covers every client', async () => {
  await expectRules({ network: { allow: ['good.example', '*.cdn.example'], deny: ['bad.cdn.example'] } }, [
    ['curl -H "Referer: https://other.example" https://GOOD.example./a https://a.cdn.example', 'pass'],
    ['curl https://good.example@evil.example', 'network.unlisted'],
    ['curl -x evil.example https://good.example', 'network.unlisted'],
    ['wget bad.cdn.example', 'network.denied'],
    ['git clone git@evil.example:a/b.git', 'network.unlisted'],
    ['echo > /dev/tcp/evil.example/80', 'network.unlisted'],
    [`python -c "import requests; requests.get('https://evil.example')"`, 'network.unlisted'],
    ['curl "$(some-tool)"', 'network.unknown'],
    ['WebFetch', { url: 'https://notgood.example', prompt: '' }, 'network.unlisted'],
    ['Monitor', { ws: { url: 'wss://evil.example' } }, 'network.unlisted'],
    ['mcp__browser__open', { url: 'https://evil.example' }, 'network.unlisted'],
  ]);
  await expectRules({}, [
    ['curl http://2852039166/', 'network.metadata'],
    ['curl "$(some-tool)"', 'pass'],
  ]);
});
