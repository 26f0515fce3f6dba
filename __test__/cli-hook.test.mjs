import { cpSync, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { matchers, postToolUse, preToolUse, runScriptedAgent, stop } from 'hookwall/testing';
import { afterAll, describe, expect, test } from 'vitest';
import { CLI, cliIn, shellCommand } from './support/cli.mjs';
import { makeWorkspace } from './support/workspace.mjs';

expect.extend(matchers);
const workspace = makeWorkspace({
  'logged.json': '{ "audit": { "file": "audit.jsonl" } }',
  'gated.json': '{ "stop": { "files": ["report.md"] } }',
  'limited.json': '{ "limits": [{ "max": 1, "per": "month", "by": "session" }], "counters": { "file": "counts.db" } }',
  'broken.json': '{ "secrts": true }',
});
const cwd = workspace.root;
afterAll(workspace.remove);
const cli = cliIn(workspace);
const hook = (event, words = [], more = {}) => cli(['hook', ...words], { input: JSON.stringify(event), ...more });
const bash = (command, fields) => preToolUse('Bash', { command }, { cwd, ...fields });

test('it denies, asks and passes', () => {
  expect(hook(bash('cat .env')).json()).toDeny('secret.read');
  expect(hook(bash('git reset --hard')).json()).toAsk('git.discard');
  expect(hook(bash('ls'))).toMatchObject({ status: 0, stdout: '{}\n' });
});

test('the root is CLAUDE_PROJECT_DIR, wherever the agent has gone', () => {
  const event = bash('touch new.txt', { cwd: join(workspace.home, 'Documents') });
  expect(hook(event, [], { env: { CLAUDE_PROJECT_DIR: cwd } }).json()).toAsk('sandbox.write');
  expect(hook(event).json()).toPass();
});

test('the policy file is protected', () => {
  expect(hook(bash('rm gated.json'), ['--policy', 'gated.json']).json()).toDeny('tamper.guard');
});

test('limits are counted across processes', () => {
  expect(hook(bash('ls'), ['--policy', 'limited.json']).json()).toPass();
  expect(hook(bash('ls'), ['--policy', 'limited.json']).json()).toDeny('limit');
});

test('a large output is redacted whole', () => {
  const filler = 'é line\n'.repeat(300_000);
  const output = hook(postToolUse('Bash', { command: 'make' }, filler + workspace.key, { cwd })).json();
  expect(output.hookSpecificOutput.updatedToolOutput.stdout === `${filler}[REDACTED:API_KEY]`).toBe(true);
});

describe('a failure blocks', () => {
  const blocked = (cause) => ({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });

  test.each(['', '{"hook_event_name":', 'null', '[]', '{}'])('stdin %j', (input) => {
    expect(cli(['hook'], { input })).toMatchObject(blocked('[hookwall failure]'));
  });

  test.each([[['--policy', 'broken.json']], [['--policy', 'absent.json']], [['--polcy']], [['gated.json']]])(
    '%j',
    (words) => {
      expect(hook(bash('ls'), words)).toMatchObject(blocked('[hookwall failure]'));
      expect(hook(postToolUse('Bash', { command: 'ls' }, 'a'), words).json().continue).toBe(false);
    },
  );

  test('an event without its fields', () => {
    expect(hook({ hook_event_name: 'PreToolUse' }).json()).toDeny('failure');
  });

  test('a missing addon', () => {
    const copy = join(workspace.home, 'no-addon/dist');
    cpSync(dirname(dirname(CLI)), copy, { recursive: true });
    expect(hook(bash('ls'), [], { cli: join(copy, 'cli/main.js') })).toMatchObject(blocked('native addon'));
  });

  test('a stop, but only once', () => {
    expect(hook(stop(), ['--policy', 'broken.json'])).toMatchObject(blocked('secrts'));
    expect(hook(stop({ stop_hook_active: true }), ['--policy', 'broken.json']).json()).toPass();
  });
});

describe("from Claude Code's settings", () => {
  function agent(policy, commands) {
    const command = shellCommand(['hook', '--policy', workspace.path(policy)]);
    const entry = [{ hooks: [{ type: 'command', command, onFailure: 'block' }] }];
    const events = ['PreToolUse', 'UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure', 'PostToolBatch', 'Stop'];
    const wanted = events.filter((event) => policy !== 'broken.json' || event === 'PreToolUse');
    const hooks = Object.fromEntries(wanted.map((event) => [event, entry]));
    workspace.write({ '.claude/settings.json': JSON.stringify({ hooks }) });
    const steps = commands.map((command) => ({ name: 'Bash', input: { command } }));
    return runScriptedAgent(query, { cwd, steps, options: { settingSources: ['project'], allowedTools: ['Bash'] } });
  }

  test('it denies and logs, and closes each chain', async () => {
    const run = await agent('logged.json', ['cat .env', 'rm -rf src', 'touch made']);
    const texts = run.results.map((result) => result.text);
    expect(texts[0]).toContain('secret.read');
    expect(texts[1]).toContain('destroy.work');
    expect(JSON.stringify(run.requests)).not.toContain(workspace.key);
    expect([existsSync(workspace.path('src')), existsSync(workspace.path('made'))]).toEqual([true, true]);
    const report = cli(['audit', 'verify', 'audit.jsonl', '--json']);
    expect(report.status).toBe(0);
    expect(report.json().records).toBeGreaterThan(4);
    expect(report.json().unclosed).toBe(0);
  });

  const printKey = (code) => `cat debug.log; exit ${code}`;
  workspace.write({ 'debug.log': workspace.key });

  test("a secret in a command's output is hidden", async () => {
    expect((await agent('logged.json', [printKey(0)])).results[0].text).toBe('[REDACTED:API_KEY]');
  });

  test("a secret in a failed command's output ends the turn", async () => {
    const run = await agent('logged.json', [printKey(1)]);
    expect(run.results).toEqual([{ name: 'Bash', input: { command: printKey(1) } }]);
    expect(JSON.stringify(run.requests)).not.toContain(workspace.key);
  });

  test('a stop gate sends the agent back three times, then gives up', async () => {
    const run = await agent('gated.json', []);
    expect(run.error).toBeUndefined();
    expect(run.requests).toHaveLength(4);
    expect(JSON.stringify(run.requests[1].messages)).toContain('report.md');
  });

  test('a broken policy lets nothing run', async () => {
    const run = await agent('broken.json', ['touch unguarded']);
    expect(run.results[0]).toMatchObject({ isError: true, text: expect.stringContaining('secrts') });
    expect(existsSync(workspace.path('unguarded'))).toBe(false);
  });
});
