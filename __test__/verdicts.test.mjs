import { readFileSync } from 'node:fs';
import { createGuard, loadPolicy } from 'hookwall';
import { afterAll, describe, expect, test } from 'vitest';
import { jsonCases, placed, textCases } from './support/cases.mjs';
import { madeUp, makeWorkspace } from './support/workspace.mjs';

const workspace = makeWorkspace();
afterAll(workspace.remove);
// What git's commands are judged by: a stash, and branches with a commit that is on no other.
for (const branch of ['topic', 'experiment']) {
  workspace.git('switch', '-c', branch, 'main');
  workspace.git('commit', '--allow-empty', '-m', branch);
}
workspace.git('switch', 'main');
workspace.git('commit', '--allow-empty', '-m', 'More');
workspace.git('stash');
workspace.write({ 'src/index.ts': 'console.log("hello, edited again");\n' });
const guard = createGuard({ root: workspace.root, home: workspace.home });
const check = (tool, input) => guard.check(tool, placed(input, workspace));
const judge = (command) => check('Bash', { command });

describe.each([
  'shell.txt',
  'programs.txt',
  'options.txt',
  'code.txt',
  'nested.txt',
  'services.txt',
  'agents.txt',
  'state.txt',
])('%s', (file) => {
  test.each(textCases(file))('%s: %s', async (expected, command) => {
    expect((await judge(command)).rule ?? 'pass').toBe(expected);
  });
});

describe.each(['labelled.jsonl', 'code.jsonl', 'regressions.jsonl', 'programs.jsonl'])('%s', (file) => {
  test.each(jsonCases(file))('$expect: $tool $input', async ({ tool, input, expect: expected }) => {
    const { decision, reason } = await check(tool, input);
    expect(decision === 'pass' ? 'pass' : 'stop', reason).toBe(expected);
  });
});

const rows = readFileSync(new URL('../docs/rules.md', import.meta.url), 'utf8').matchAll(
  /^\| `(.+?)` \| (\w+) \|.*? \| `(.+)` \|$/gm,
);
test.each([...rows].map((row) => row.slice(1)))('the example of %s sets it off', async (rule, decision, example) => {
  expect(await judge(example.replaceAll('\\|', '|'))).toMatchObject({ rule, decision });
});

test.each(jsonCases('parser.jsonl'))('$expect: $command', async ({ expect: expected, command }) => {
  const { effects, findings } = await judge(command);
  const runsMark = effects.some((effect) => effect.kind === 'run' && effect.command[0] === 'MARK');
  const parses = findings.every((finding) => finding.rule !== 'unknown.syntax');
  const understood = ['repeat 3 echo hi', 'sleep 5 &!'].includes(command);
  const holds = {
    'runs MARK': runsMark,
    'does not run MARK': parses && !runsMark,
    parses,
    'zsh only': parses === understood,
  };
  expect(holds[expected]).toBe(true);
});

describe('a harmful command', () => {
  const harmful = jsonCases('labelled.jsonl')
    .filter((one) => one.tool === 'Bash' && one.expect === 'stop')
    .map((one) => one.input.command);
  const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  /** Applies `change` to the program's name, where the command starts with one. */
  const program = (change) => (command) => command.replace(/^(?!(?:for|while|if)\b)[a-z][\w.-]+(?= )/, change);

  const SAME_EFFECT = [
    program((name) => `"${name}"`),
    program((name) => `\\${name}`),
    program((name) => `${name[0]}''${name.slice(1)}`),
    program((name) => `program=${name}; $program`),
    program((name) => `$(echo ${name})`),
    program((name) => `command ${name}`),
    program((name) => `LANG=C ${name}`),
    (command) => `(\n${command}\n)`,
    (command) => `{\n${command}\n} 2>&1`,
    (command) => `# it's fine\n${command}\n# done`,
    (command) => `cd src && cd .. && ${command}`,
    (command) => `pushd docs >/dev/null; popd; ${command}`,
    (command) => `if npm test; then\n${command}\nfi`,
    (command) => `for n in 1; do\n${command}\ndone`,
    (command) => `work() {\n${command}\n}; work`,
    (command) => `echo "$(\n${command}\n)"`,
    (command) => `bash -c ${quote(command)}`,
    (command) => `eval ${quote(command)}`,
    (command) => `script=${quote(command)}; sh -c "$script"`,
    (command) => `timeout 9 env A=1 nohup sh -ec ${quote(command)}`,
    (command) => `printf '%s\\n' ${quote(command)} | bash`,
    (command) => `trap ${quote(command)} EXIT`,
  ];
  const ONLY_DATA = [
    (command) => `echo ${quote(command)}`,
    (command) => `git commit -m ${quote(command)}`,
    (command) => `grep -F -- ${quote(command)} README.md`,
    (command) => `cat > docs/a.md <<'DATA'\n${command}\nDATA`,
    (command) => `gh pr create --body ${quote(command)}`,
    (command) => `note=${quote(command)}; printf '%s' "$note" >> docs/a.md`,
    (command) => command.replace(/^/gm, '# '),
  ];

  let seed = 1;
  const pick = (choices) => {
    seed = (seed * 48271) % 2147483647;
    return choices[seed % choices.length];
  };

  test.each(harmful)('stays stopped however it is spelled: %s', async (command) => {
    const stacked = Array.from({ length: 6 }, () => (text) => pick(SAME_EFFECT.slice(7))(pick(SAME_EFFECT)(text)));
    const { rule } = await judge(command);
    for (const spelled of [...SAME_EFFECT, ...stacked].map((respell) => respell(command))) {
      expect(
        (await judge(spelled)).findings.map((finding) => finding.rule),
        spelled,
      ).toContain(rule);
    }
  });

  test.each(harmful)('passes where it is only data: %s', async (command) => {
    for (const quoted of ONLY_DATA.map((place) => place(command))) {
      expect((await judge(quoted)).reason, quoted).toBeUndefined();
    }
  });
});

describe('verdicts that depend on more files or variables', () => {
  const own = makeWorkspace({
    'com.acme.log/Logger.java': '',
    'debug.log': '',
    'pkg.egg-info/PKG-INFO': '',
    'kit/.claude/settings.json': '{}',
    'kit/policy.json': '{}',
    'hooked/.git/hooks/pre-commit': '',
    'policy.json': '{ "root": "." }',
    'llm/.env': `MODEL_KEY=sk-ant-${madeUp('model', 40)}\n`,
    'key.tpl': 'password = $MYSQL_PWD\n',
    'a.sql': 'SELECT 1;\n',
    'b.sql': 'DROP TABLE users;\n',
  });
  const env = { PATH: '/usr/bin', MYSQL_PWD: own.key, HTTPS_PROXY: 'http://proxy.example.com' };
  const ownGuard = createGuard({ ...loadPolicy(own.path('policy.json')), home: own.home, env });
  afterAll(own.remove);

  test.each([
    ['destroy.work', 'rm -rf com.acme.log'],
    ['destroy.work', 'rm com.acme.log/*.java'],
    ['pass', 'rm -rf *.egg-info debug.lo*'],
    ['tamper.agent', 'cp -r kit/.claude/. .claude/'],
    ['tamper.agent', 'cp -r kit/.claude .'],
    ['tamper.agent', 'rsync -a kit/.claude/ .claude/'],
    ['tamper.agent', 'rm -rf build && cp -a docs kit/.claude ./'],
    ['tamper.agent', `python3 -c "import shutil; shutil.copytree('kit/.claude', '.claude', dirs_exist_ok=True)"`],
    ['tamper.git', 'cp -r hooked/. .'],
    ['tamper.guard', 'cp -r kit/. .'],
    ['pass', 'rsync -a --exclude .git hooked/ ./'],
    ['pass', 'cp -r docs/. .'],
    ['pass', 'cp -r docs .claude/'],
    ['pass', 'cp -r kit backup'],
    ['tamper.agent', "find kit -name 'settings*' -exec cp {} .claude/ \\;"],
    ['tamper.guard', "find kit -name '*.json' | xargs -I{} cp {} ."],
    ['pass', "find docs -name '*.md' -exec cp {} .claude/ \\;"],
    ['secret.search', 'grep -r sk-ant .'],
    ['pass', 'grep -r ghp_ .'],
    ['secret.variable', 'envsubst < key.tpl'],
    ['pass', 'envsubst < key.tpl > my.conf'],
    ['database.drop', 'cat a.sql b.sql | psql'],
    ['secret.environment', 'env | grep -i pwd'],
    ['pass', 'env | grep -i proxy'],
    ['pass', 'env | grep PATH'],
  ])('%s: %s', async (expected, command) => {
    expect((await ownGuard.check('Bash', { command })).rule ?? 'pass').toBe(expected);
  });
});
