import { join } from 'node:path';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { createGuard } from 'hookwall';
import { postToolUse, preToolUse, runHooks, runScriptedAgent } from 'hookwall/testing';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { bash } from './support/calls.mjs';
import { cliIn, hasTerminal } from './support/cli.mjs';
import { makeWorkspace } from './support/workspace.mjs';

const KEY = 'made-up-audit-key';
const workspace = makeWorkspace({
  'lenient.json': '{ "overrides": { "secret": "off" } }',
  'keyed.json': JSON.stringify({ audit: { file: 'audit.jsonl', key: KEY } }),
});
const { root: cwd, home } = workspace;
afterAll(workspace.remove);
const cli = cliIn(workspace);

beforeAll(async () => {
  const guard = createGuard({ root: cwd, home, audit: { file: workspace.path('audit.jsonl'), key: KEY } });
  const edit = preToolUse('Write', { file_path: workspace.path('src/new.ts'), content: 'text' }, { cwd });
  const commands = ['cat .env # \x1b[2J', 'git reset --hard', 'cat > notes.md <<EOF\nrm -rf /\nEOF'];
  const { tool_use_id, tool_input } = edit;
  const events = [edit, postToolUse('Write', tool_input, {}, { cwd, tool_use_id })];
  for (const event of [...events, ...commands.map((command) => preToolUse('Bash', { command }, { cwd }))]) {
    await runHooks(guard.hooks, event);
  }
  await guard.close();
});

describe('replay', () => {
  const line = (command, fields) => {
    const call = { type: 'tool_use', id: crypto.randomUUID(), name: 'Bash', input: { command } };
    return JSON.stringify({ sessionId: 'one', cwd, message: { content: [call] }, ...fields });
  };
  const replay = (text, words = [], more = {}) => {
    workspace.write({ 'past.jsonl': text });
    return cli(['replay', 'past.jsonl', ...words], more);
  };

  test("it finds what an unguarded agent did in the SDK's own transcripts", async () => {
    const steps = ['ls', 'cat .env', 'head .env.local'].map((command) => bash(command));
    await runScriptedAgent(query, { cwd, home, steps, options: { allowedTools: ['Bash'] } });
    const transcripts = join(home, '.claude/projects');
    const { status, stdout } = cli(['replay', transcripts]);
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /3 calls in 1 file: 1 pass, 0 ask, 2 deny\n\ndeny secret.read: 2 calls\n {2}Bash cat .env\n/,
    );
    expect(cli(['replay', transcripts, '--policy', 'lenient.json']).status).toBe(0);
  });

  test('it reads audit logs, counts a call once, and says what they left out', () => {
    const report = cli(['replay', 'audit.jsonl', 'audit.jsonl', '--json']).json();
    expect(report).toMatchObject({ calls: 4, pass: 2, ask: 1, deny: 1, partial: 1, unreadableLines: 0 });
    expect(report.rules.map((group) => group.rule)).toEqual(['git.discard', 'secret.read']);
  });

  test('it gives the verdicts of an audit log as they were logged, beside those of today', () => {
    const report = cli(['replay', 'audit.jsonl', '--policy', 'lenient.json', '--json']).json();
    expect(report).toMatchObject({ deny: 0, logged: { pass: 2, ask: 1, deny: 1, differ: 1 } });
  });

  test('it copes with a byte order mark, CRLF, separators in text, and torn or odd lines', () => {
    const odd = [line('ls').slice(0, 40), '', 'null', '{"message":{"content":[null,{"type":"tool_use"}]}}'];
    const report = replay(`\ufeff${[line('echo \u2028'), ...odd, line('cat .env')].join('\r\n')}`, ['--json']).json();
    expect(report).toMatchObject({ calls: 2, unreadableLines: 3, rules: [{ examples: [{ line: 6 }] }] });
  });

  test('long input is counted in full, and only examples are kept', () => {
    const lines = Array.from({ length: 3000 }, (_, index) => line(index % 3 ? `echo é${index}` : 'cat .env'));
    const result = replay(lines.join('\n'), ['--json', '--examples', '2']);
    expect(result.json()).toMatchObject({ pass: 2000, deny: 1000, rules: [{ calls: 1000, examples: [{}, {}] }] });
    expect(result.stderr).toBe('');
  });

  test("a session's root is the folder of its first call", () => {
    const elsewhere = { cwd: join(home, 'Documents') };
    const lines = [line('ls'), line('touch a', elsewhere), line('touch a', { ...elsewhere, sessionId: 'two' })];
    expect(replay(lines.join('\n'), ['--json']).json()).toMatchObject({ pass: 2, rules: [{ rule: 'sandbox.write' }] });
  });

  test('what it shows holds no secret and no escape sequence', () => {
    const { stdout } = replay(line(`echo ${workspace.key} \x1b[2J >> .env`));
    expect(stdout).toContain('echo [REDACTED:API_KEY] \\u001b[2J');
  });

  test.runIf(hasTerminal)('a terminal gets progress', () => {
    expect(replay(line('ls'), [], { terminal: true }).stdout).toContain('100%, 1 call');
  });

  test.each([
    ['{}', 'no tool calls'],
    ['{"v":2,"writer":"a"}', 'newer hookwall'],
  ])('%s is an error', (text, message) => {
    expect(replay(text)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});

describe('audit', () => {
  const verify = (file) => cli(['audit', 'verify', file, '--key-env', 'KEY'], { env: { KEY } });

  test('an intact log verifies, with the key from a variable or a policy', () => {
    expect(verify('audit.jsonl')).toMatchObject({ status: 0, stdout: 'intact: 6 records from 1 writer\n' });
    expect(cli(['audit', 'verify', '--policy', 'keyed.json']).status).toBe(0);
    expect(cli(['audit', 'verify', 'audit.jsonl', '--json']).json().fault.problem).toBe('needsKey');
  });

  test('a changed record is named', () => {
    workspace.write({ 'changed.jsonl': workspace.read('audit.jsonl').replace('"deny"', '"pass"') });
    expect(verify('changed.jsonl')).toMatchObject({ status: 1, stdout: expect.stringMatching(/^changed at line 3/) });
  });

  test('touched lists the calls on a path, as text', () => {
    expect(cli(['audit', 'touched', 'src', 'audit.jsonl']).stdout).toMatch(/pass Write .*src\/new\.ts {2}\(success\)/);
    expect(cli(['audit', 'touched', '.env', 'audit.jsonl']).stdout).toContain('deny Bash cat .env # \\u001b[2J');
    const untouched = cli(['audit', 'touched', join(home, 'Documents'), 'audit.jsonl', '--json']);
    expect([untouched.status, untouched.json()]).toEqual([1, []]);
  });

  test.each([
    [['verify'], 'one log file'],
    [['verify', 'absent.jsonl'], 'absent.jsonl'],
    [['verify', 'audit.jsonl', '--key-env', 'UNSET'], 'not set'],
    [['touched', 'src'], 'a path and'],
    [['list'], '`verify` or `touched`'],
  ])('%j is an error', (words, message) => {
    expect(cli(['audit', ...words])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});
