import { symlinkSync, writeFileSync } from 'node:fs';
import { createGuard } from 'hookwall';
import { afterAll, describe, expect, test } from 'vitest';
import { textCases } from './support/cases.mjs';
import { before, fire, freshWorkspace } from './support/sessions.mjs';
import { madeUp, makeWorkspace } from './support/workspace.mjs';

const spare = `PORT=1\nAPI_KEY=${madeUp('spare')}\n`;
const workspace = makeWorkspace({
  '.env.test': 'NODE_ENV=test\n',
  'shared/.env.ci': 'DB_PASSWORD=postgres\n',
  'plain/.env': 'PORT=1\n',
  'plain/.env.local.ci': 'PORT=1\n',
  'fresh/.env': 'API_KEY=your-key-here\n',
  'fresh/.env.example': 'API_KEY=your-key-here\n',
  'lines/.env': `PORT=1\nSIGNING_KEY="${madeUp('one')}\n${madeUp('two')}"\n`,
  'stray/.env': `PORT=1\n# the old one was ${madeUp('old')}\n${madeUp('stray')}\n`,
  'marks/.env': `API_KEY=${madeUp('left', 12)}=${madeUp('right', 12)}=${madeUp('end', 4)}\n`,
  'unended/.env': `API_KEY=${madeUp('unended')}`,
  'utf16/.env': '',
  'spare/.env': spare,
  'spare/.env.bak': spare,
  'open/.env.staging': `API_KEY=${madeUp('open')}\n`,
  'leaky/plan.md': `Post with ${madeUp('root')}\n`,
  'pack/listed/package.json': '{ "files": ["lib"] }',
  'pack/listed/lib/index.js': '',
  'pack/listed/.env': spare,
  'pack/loose/package.json': '{}',
  'pack/loose/.npmignore': 'tests\n',
  'pack/loose/.env': spare,
  'blank/.env': 'JWT_KEY=changeme\nOPENAI_API_KEY=your_api_key_here\n',
  'build/settings': spare,
  'disguised/.gitkeep': '',
  'json/.gitignore': '*\n',
  'json/credentials.json': JSON.stringify({
    type: 'service_account',
    project_id: 'shop',
    client_email: 'ci@example.com',
    pin: 'tulip',
    private_key: madeUp('json'),
  }),
});
afterAll(workspace.remove);
symlinkSync('../build/settings', workspace.path('disguised/.env'));
writeFileSync(workspace.path('utf16/.env'), `\ufeffAPI_KEY=${madeUp('wide')}\r\n`, 'utf16le');
writeFileSync(workspace.path('.git/info/exclude'), '.claude/worktrees\n*.bak\n');
workspace.git('add', '.env.test', 'shared');
workspace.git('commit', '-m', 'Share the settings of the tests');
workspace.git('worktree', 'add', '.claude/worktrees/a', '-b', 'a');

const { root, home } = workspace;
const guard = createGuard({ root, home, env: { PATH: '/usr/bin' } });

test.each(textCases('dotenv.txt'))('%s: %s', async (expected, command) => {
  const { rule = 'pass', reason } = await guard.check('Bash', { command });
  expect(rule, reason).toBe(expected);
});

const at = workspace.path;
const edit = (name, old_string, new_string) => ['Edit', { file_path: at(name), old_string, new_string }];
const write = (name, content) => ['Write', { file_path: at(name), content }];
const search = (pattern, more) => ['Grep', { pattern, path: at('.env'), output_mode: 'content', ...more }];
const patch = (lines) => ['Bash', { command: `git apply <<'END'\n--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n${lines}\nEND` }];

test.each([
  ['pass', ...search('^PORT=')],
  ['pass', ...search('NODE_ENV', { path: at('apps') })],
  ['pass', ...search('^API_KEY=.', { output_mode: 'count' })],
  ['secret.read', ...search('NODE_ENV', { '-A': 1 })],
  ['secret.read', ...search('^API_KEY=a', { output_mode: 'count' })],
  ['secret.setting', ...edit('.env', 'PORT=3000', 'PORT=4000\nHOST=localhost')],
  ['secret.setting', ...write('plain/.env', 'PORT=2\n')],
  ['secret.setting', ...write('apps/web/.env', `API_KEY=${workspace.key}\n`)],
  ['secret.setting', ...patch('-PORT=3000\n+PORT=4000')],
  ['secret.write', ...patch('+API_KEY=other')],
  ['secret.write', ...edit('.env', 'API_KEY=', 'API_KEY=x\nOLD=')],
  ['secret.write', ...edit('.env', `API_KEY=${workspace.key}`, 'API_KEY=x')],
  ['secret.write', ...write('.env', 'PORT=1\n')],
  ['pass', ...edit('.env.test', 'test', 'ci')],
  ['secret.copy', ...write('src/client.ts', `const key = '${workspace.key}';\n`)],
  ['secret.copy', ...edit('.env.example', 'API_KEY=', `API_KEY=${workspace.key}`)],
  ['secret.copy', ...edit('.env.test', 'test', `test\nAPI_KEY=${workspace.key}`)],
  ['pass', ...write('build/local.json', `{ "key": "${workspace.key}" }`)],
  ['pass', ...edit('leaky/plan.md', workspace.key, '$API_KEY')],
  ['pass', 'mcp__github__add_review_comment', { path: '.env', body: 'This must not be committed' }],
])('%s: %s %j', async (expected, tool, input) => {
  const { rule = 'pass', reason } = await guard.check(tool, input);
  expect(rule, reason).toBe(expected);
});

test('no verdict tells two secrets of one length apart', async () => {
  const guesses = [...'aMz4'].flatMap((letter) => [
    `grep '^TOKEN=${letter}' .env`,
    `grep -c '^TOKEN=.${letter}' .env`,
    `cut -d${letter} -f2 -s .env | cut -d= -f3`,
    `sed 's/=${letter}.*//' .env`,
    `sed -i '/=${letter}/d' .env`,
    `awk -F${letter} '{ print NF }' .env`,
    `grep -r ${letter.repeat(4)} .env`,
  ]);
  const own = freshWorkspace();
  const verdictsFor = (value) => {
    own.write({ '.env': `TOKEN=${value}\n` });
    const fresh = createGuard({ root: own.root, home: own.home });
    return Promise.all(guesses.map(async (command) => (await fresh.check('Bash', { command })).reason));
  };
  expect(await verdictsFor(`aaaaa${madeUp('one')}`)).toEqual(await verdictsFor(`Mz444${madeUp('two')}`));
});

test('with secret.setting off, settings change freely and secrets do not', async () => {
  const lenient = createGuard({ root, home, overrides: { 'secret.setting': 'off' } });
  const ruleOf = async (command) => (await lenient.check('Bash', { command })).rule;
  expect([await ruleOf('echo A=1 >> .env'), await ruleOf('echo API_KEY=1 >> .env')]).toEqual([
    undefined,
    'secret.write',
  ]);
});

test('a file that the policy lists is secret as a whole', async () => {
  const closed = createGuard({ root, home, secrets: { files: ['.env', '.env.test'] } });
  for (const command of ['cut -d= -f1 .env', 'cat .env.test', 'echo A=1 >> .env']) {
    const { decision, reason } = await closed.check('Bash', { command });
    expect([decision, reason.includes('NODE_ENV')], command).toEqual(['deny', false]);
  }
});

describe('a placeholder', () => {
  const placeholder = '[REDACTED:API_KEY]';
  const bash = (command) => ['Bash', { command }];
  const ruleIn = async (session_id, name, input) =>
    (await before(guard, { name, input }, undefined, { session_id, cwd: root })).permissionDecisionReason?.match(
      /hookwall (\S+)\]/,
    )[1];
  const show = (session_id, stdout) =>
    fire(guard, 'PostToolUse', {
      session_id,
      cwd: root,
      tool_name: 'Bash',
      tool_input: {},
      tool_use_id: 'a',
      tool_response: { stdout },
    });

  test.each([
    ['secret.placeholder', ...write('src/moved.ts', `const key = '${placeholder}';\n`)],
    ['secret.placeholder', ...edit('src/index.ts', 'hello', placeholder)],
    ['secret.placeholder', ...bash(`gh secret set API_KEY --body '${placeholder}'`)],
    ['secret.placeholder', ...bash(`cat > a.json <<'END'\n"${placeholder}"\nEND`)],
    ['secret.placeholder', 'mcp__host__set_variable', { name: 'API_KEY', value: placeholder }],
    [undefined, ...bash(`grep -rF '${placeholder}' src`)],
    [undefined, ...write('tests/mask.test.ts', 'expect(mask(line)).toBe("[REDACTED:OTHER]");\n')],
    [undefined, 'mcp__chat__post', { text: `The log shows ${placeholder} in clear` }],
  ])('%s once it was shown: %s %j', async (expected, tool, input) => {
    const session = crypto.randomUUID();
    await show(session, `The manual says that ${placeholder} stands for a secret`);
    expect(await ruleIn(session, tool, input)).toBeUndefined();
    await show(session, `using ${workspace.key}`);
    expect(await ruleIn(session, tool, input)).toBe(expected);
  });
});
