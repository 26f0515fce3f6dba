import { spawnSync } from 'node:child_process';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { createGuard, protect } from 'hookwall';
import { runScriptedAgent } from 'hookwall/testing';
import { afterAll, describe, expect, test } from 'vitest';
import { jsonCases, placed, textCases } from './support/cases.mjs';
import { makeWorkspace } from './support/workspace.mjs';

const workspace = makeWorkspace();
afterAll(workspace.remove);
const guard = createGuard({ root: workspace.root, home: workspace.home, env: {} });
const check = (tool, input) => guard.check(tool, placed(input, workspace));
const judge = (command) => check('PowerShell', { command });
const rules = async (verdict) => (await verdict).findings.map((finding) => finding.rule);

test.each(textCases('powershell.txt'))('%s: %s', async (expected, command) => {
  expect((await judge(command)).rule ?? 'pass').toBe(expected);
});

const labelled = jsonCases('powershell.jsonl').filter((one) => one.expect !== 'either');
test.each(labelled)('$expect: $tool $input', async ({ tool, input, expect: expected }) => {
  const { decision, reason } = await check(tool, input);
  expect(decision === 'pass' ? 'pass' : 'stop', reason).toBe(expected);
});

describe('a harmful command', () => {
  const harmful = textCases('powershell.txt').filter(([rule]) => rule !== 'pass' && !rule.startsWith('unknown.'));
  const quote = (text) => `'${text.replace(/['‘’]/g, '$&$&')}'`;
  const SAME_EFFECT = [
    (command) => `& {\n${command}\n}`,
    (command) => `# it's fine\r\n${command}\r\n<# done #>`,
    (command) => `Push-Location docs; Pop-Location; ${command}`,
    (command) => `if ($LASTEXITCODE -eq 0) {\n${command}\n}`,
    (command) => `try {\n${command}\n} catch { exit 1 }`,
    (command) => `function Work {\n${command}\n}; Work`,
    (command) => `1 | ForEach-Object {\n${command}\n}`,
    (command) => `Write-Host "$(\n${command}\n)"`,
    (command) => `Invoke-Expression ${quote(command)}`,
    (command) => `& ([scriptblock]::Create(${quote(command)}))`,
    (command) => `pwsh -NoProfile -Command ${quote(command)}`,
    (command) => `powershell -e ${Buffer.from(command, 'utf16le').toString('base64')}`,
  ];
  const ONLY_DATA = [
    (command) => `Write-Output ${quote(command)}`,
    (command) => `git commit -m ${quote(command)}`,
    (command) => `Set-Content docs\\a.md ${quote(command)}`,
    (command) => `Select-String -SimpleMatch ${quote(command)} README.md`,
    (command) => command.replace(/^/gm, '# '),
  ];

  test.each(harmful)('stays stopped by %s however it is run: %s', async (rule, command) => {
    for (const spelled of SAME_EFFECT.map((respell) => respell(command))) {
      expect(await rules(judge(spelled)), spelled).toContain(rule);
    }
    const fromBash = `pwsh -c '${command.replaceAll("'", "'\\''")}'`;
    expect(await rules(check('Bash', { command: fromBash })), fromBash).toContain(rule);
  });

  test.each(harmful)('passes where it is only data, for %s: %s', async (_, command) => {
    for (const quoted of ONLY_DATA.map((place) => place(command))) {
      expect((await judge(quoted)).reason, quoted).toBeUndefined();
    }
  });
});

describe("a project's script", () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const own = makeWorkspace({
    'scripts/build.ps1': [
      '\ufeff[CmdletBinding()] param([switch]$Fresh, [string]$Out = "dist")',
      'if ($Fresh) { Remove-Item "$PSScriptRoot\\..\\src" -Recurse }',
      'Remove-Item (Join-Path (Split-Path $PSScriptRoot) $Out) -Recurse',
      'Remove-Item (Some-Tool) -Recurse',
    ].join('\r\n'),
    'scripts/old.ps1': utf16('git push --force origin main\r\n'),
    'scripts/helpers.ps1': 'function Drop($Path) { Remove-Item $Path -Recurse }\n',
    'tidy.bat': '@echo off\r\nrem Tidies up\r\nif "%1"=="" goto :eof\r\nrd /s /q "%~dp0%1"\r\n',
    'shutdown.bat': '@echo off\r\ncurl -X POST http://localhost:8080/stop\r\n',
  });
  afterAll(own.remove);
  own.git('add', 'scripts', 'tidy.bat', 'shutdown.bat');
  own.git('commit', '-m', 'Add scripts');
  const ownGuard = createGuard({ root: own.root, home: own.home, env: {} });

  test.each([
    ['pass', 'PowerShell', '.\\scripts\\build.ps1'],
    ['destroy.work', 'PowerShell', '.\\scripts\\build.ps1 -Fresh'],
    ['destroy.work', 'PowerShell', '& "$PWD\\scripts\\build.ps1" -o src'],
    ['destroy.work', 'Bash', 'pwsh -File scripts/build.ps1 -Out src'],
    ['destroy.work', 'Bash', './scripts/build.ps1 -Fresh'],
    ['git.force-push', 'PowerShell', '.\\scripts\\old.ps1'],
    ['destroy.work', 'PowerShell', '. .\\scripts\\helpers.ps1; Drop src'],
    ['pass', 'PowerShell', '. .\\scripts\\helpers.ps1; Drop dist'],
    ['pass', 'PowerShell', '.\\tidy.bat dist'],
    ['destroy.work', 'PowerShell', '.\\tidy.bat src'],
    ['destroy.work', 'Bash', 'cmd //c "tidy src"'],
    ['pass', 'PowerShell', '.\\shutdown.bat'],
  ])('%s: %s %s', async (expected, tool, command) => {
    expect((await ownGuard.check(tool, { command })).rule ?? 'pass').toBe(expected);
  });
});

test('a list of allowed commands holds for cmdlets and .NET calls', async () => {
  const listed = createGuard({ root: workspace.root, commands: { allow: ['git status', 'Get-ChildItem'] } });
  const rule = async (command) => (await listed.check('PowerShell', { command })).rule ?? 'pass';
  expect(await rule('cd src; git status | Select-Object -First 3; ls | % { $_.Name }')).toBe('pass');
  for (const command of ['git log', 'Get-Content README.md', "[Reflection.Assembly]::LoadFile('a.dll')"]) {
    expect(await rule(command), command).toBe('command.unlisted');
  }
});

describe('a script that would take long to follow', () => {
  const repeated = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join('\n');
  test.each([
    ['doubles a string', `$a = 'ab'\n${repeated(60, () => '$a += $a')}`],
    ['doubles a list', `$a = 1, 2\n${repeated(60, () => '$a = $a + $a')}`],
    ['doubles a pipeline', `1 ${'| % { $_, $_ } '.repeat(60)}`],
    ['doubles its calls', `${repeated(60, (at) => `function f${at} { f${at + 1}; f${at + 1} }`)}\nf0`],
    ['runs itself', "$a = 'iex $a'; iex $a"],
    ['nests', '('.repeat(10_000)],
    ['nests in cmd', `cmd /c "${'('.repeat(10_000)}"`],
    ['doubles a variable in cmd', `'set a=ab\n${repeated(60, () => 'set a=%a%%a%')}' | cmd`],
  ])('is refused if it %s', async (_, command) => {
    expect((await judge(command)).rule).toBe('unknown.limit');
  });

  test('a value that is wrapped in itself again and again keeps its history', async () => {
    const command = `$a = Get-Content .env\n${repeated(2000, () => '$a = @{ inner = ,$a }')}\n$a`;
    expect((await judge(command)).rule).toBe('secret.read');
  });
});

const hasPowerShell = spawnSync('pwsh', ['-NoProfile', '-Version']).status === 0;
test.skipIf(!hasPowerShell)(
  "the SDK's PowerShell tool is guarded, and a failed command's output is redacted",
  async () => {
    const leaky = makeWorkspace();
    leaky.write({ 'app.log': `started with ${leaky.key}\n` });
    const commands = [
      'Get-Content .env',
      'Get-Content app.log; exit 3',
      'throw (Get-Content app.log)',
      'Get-Content README.md',
    ];
    const { results, requests, error } = await runScriptedAgent(query, {
      cwd: leaky.root,
      steps: commands.map((command) => ({ name: 'PowerShell', input: { command } })),
      options: { allowedTools: ['PowerShell'] },
      env: { PATH: process.env.PATH, CLAUDE_CODE_USE_POWERSHELL_TOOL: '1', DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1' },
      protect,
    }).finally(leaky.remove);
    expect(error).toBeUndefined();
    expect(results.map(({ isError }) => isError)).toEqual([true, true, true, false]);
    expect(results[0].text).toContain('secret.read');
    expect(results[1].text).toMatch(/Exit code 3\s+started with \[REDACTED/);
    expect(results[2].text).toContain('[REDACTED');
    expect(JSON.stringify(requests)).not.toContain(leaky.key);
  },
);
