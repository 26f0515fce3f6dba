// One suite for every adapter. Each event gets a guard of its own, as it does in a command hook.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { afterAll, describe, expect, test } from 'vitest';
import { jsonCases, placed } from './support/cases.mjs';
import { cliIn } from './support/cli.mjs';
import { FORMATS } from './support/formats.mjs';
import { makeWorkspace } from './support/workspace.mjs';

const { compile } = createRequire(import.meta.url)('../dist/policy.js');
const workspace = makeWorkspace({ 'broken.json': '{ "secrts": true }' });
const { root, home } = workspace;
afterAll(workspace.remove);

async function send(format, [name, event], policy = {}, place = workspace) {
  const guard = compile({ root: place.root, home: place.home, env: { HOME: place.home }, ...policy }, null);
  try {
    return await guard.answer(format, name, event);
  } finally {
    await guard.close();
  }
}
const callOf = ([tool, input], more) => ({ tool, input, cwd: root, session: randomUUID(), id: randomUUID(), ...more });
const judge = async (name, use, policy, more) =>
  FORMATS[name].heard(await send(name, FORMATS[name].opening(callOf(use, more)), policy));
const denied = (rule) => ({ decision: 'deny', reason: expect.stringContaining(`[hookwall ${rule}`) });

describe.each(Object.entries(FORMATS))('%s', (name, format) => {
  const { shell, read, change, opening, ending } = format;

  test('passes ordinary work', async () => {
    for (const use of [shell('git status'), read('README.md'), change('docs/environment.md')]) {
      expect((await judge(name, use)).decision).toBeUndefined();
    }
  });

  test('keeps a secret from each kind of tool', async () => {
    expect(await judge(name, shell('cat .env'))).toMatchObject(denied('secret.read'));
    expect(await judge(name, read('certs/server.key'))).toMatchObject(denied('secret.read'));
    expect(await judge(name, change('.env'))).toMatchObject(denied('secret.'));
  });

  test('asks only where a question is put', async () => {
    const expected = { decision: format.asks ? 'ask' : 'deny', reason: expect.stringContaining('git.discard') };
    expect(await judge(name, shell('git reset --hard'))).toMatchObject(expected);
  });

  test("applies rules that are written with Claude's tools and fields", async () => {
    const rules = [{ id: 'no-readme', tool: ['Read'], input: { file_path: '*README.md' }, decision: 'deny' }];
    expect(await judge(name, read('README.md'), { rules })).toMatchObject(denied('no-readme'));
  });

  test("gives a rewrite back in the harness's own fields", async () => {
    const rules = [{ id: 'other', tool: ['Read'], set: { file_path: 'package.json' } }];
    expect((await judge(name, read('README.md'), { rules })).input).toEqual(read('package.json')[1]);
  });

  test.runIf(format.shown)('redacts output, and leaves clean output alone', async () => {
    const shown = async (text) => format.shown(await send(name, ending(callOf(shell('make')), text)));
    expect(await shown(`built with ${workspace.key}.`)).toBe('built with [REDACTED:API_KEY].');
    expect(await shown('built')).toBeUndefined();
  });

  test('remembers what the session made', async () => {
    const [folder, session] = [`made-in-${name}`, randomUUID()];
    const making = callOf(shell(`mkdir ${folder} && touch ${folder}/a`), { session });
    await send(name, opening(making));
    workspace.write({ [`${folder}/a`]: 'work' });
    await send(name, ending(making, 'done'));
    expect((await judge(name, shell(`rm -r ${folder}`), {}, { session })).decision).toBeUndefined();
    expect((await judge(name, shell(`rm -r ${folder}`))).decision).toBeDefined();
  });

  test('logs a call and its end under one id', async () => {
    const [file, call] = [workspace.path(`${name}.jsonl`), callOf(shell('ls'))];
    for (const event of [opening(call), ending(call, 'a')]) await send(name, event, { audit: { file } });
    const records = readFileSync(file, 'utf8')
      .trim()
      .split('\n')
      .map(JSON.parse)
      .filter((record) => record.tool);
    expect(records.map((record) => record.verdict ?? record.outcome)).toEqual(['pass', 'success']);
    expect(records[0].toolUseId).toEqual(expect.any(String));
    expect(records[1].toolUseId).toBe(records[0].toolUseId);
  });

  test('refuses a call that lacks its input', async () => {
    expect(await judge(name, [shell('')[0], {}])).toMatchObject(denied('failure'));
    expect(await judge(name, [shell('')[0], undefined])).toMatchObject(denied('failure'));
  });

  const hook = ([event, fields], ...more) =>
    cliIn(workspace)(['hook', ...(format.named ? [name, event] : []), ...more], {
      input: JSON.stringify(fields),
      env: format.env,
    });

  test('is told from the others by `hookwall hook`', () => {
    expect(format.heard(hook(opening(callOf(read('.env')))).json())).toMatchObject(denied('secret.read'));
  });

  test('blocks when there is no guard', () => {
    expect(hook(opening(callOf(shell('ls'))), '--policy', 'broken.json')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('secrts'),
    });
  });
});

test.each(['codex', 'copilot', 'copilot-as-claude'])('%s withholds output when there is no guard', (name) => {
  const [event, fields] = FORMATS[name].ending(callOf(['Bash', { command: 'ls' }]), 'a');
  const answer = cliIn(workspace)(['hook', name, event, '--policy', 'broken.json'], {
    input: JSON.stringify(fields),
  }).json();
  expect(FORMATS[name].shown(answer)).toContain('[hookwall failure]');
});

test('an event that is not known blocks', () => {
  const input = JSON.stringify({ hook_event_name: 'BeforeAnything', tool_name: 'ls', tool_input: {} });
  expect(cliIn(workspace)(['hook', 'gemini'], { input })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('BeforeAnything'),
  });
});

test.each([
  ['gemini', 'read_file', { file_path: '@certs/server.key' }],
  ['gemini', 'read_file', { file_path: '@/certs/server.key' }],
  ['gemini', 'read_file', { file_path: 'certs/server.ke%79' }],
  ['gemini', 'read_file', { file_path: `file://${root}/certs/server.key` }],
  ['gemini', 'read_many_files', { include: ['README.md', 'certs/server.key'] }],
  ['gemini', 'grep_search', { pattern: 'api_key', dir_path: '.env' }],
  ['gemini', 'run_shell_command', { command: 'cat credentials', dir_path: '../.aws' }],
  ['copilot', 'grep', { pattern: 'API_KEY', paths: ['docs', '.env'], output_mode: 'content' }],
  ['copilot', 'view', { path: '.env', file_path: 'README.md' }],
  ['copilot', 'bash', { command: 'cat notes.txt', cwd: 'docs' }],
  ['opencode-1', 'bash', { command: 'cat credentials', workdir: '../.aws' }],
  ['opencode-2', 'grep', { pattern: 'API_KEY', path: '.env' }],
  ['cursor', 'Shell', { command: 'cat credentials', cwd: `${home}/.aws` }],
])('%s: %s %j is judged as it will be carried out', async (name, tool, input) => {
  expect(await judge(name, [tool, input])).toMatchObject(denied('secret.read'));
});

test('Gemini may not guess which file to edit', async () => {
  const replace = (file_path, old_string) => judge('gemini', ['replace', { file_path, old_string, new_string: 'b' }]);
  expect((await replace('api/.env', 'a')).reason).toContain('Give the whole path');
  expect((await replace('README.md', 'a')).decision).toBeUndefined();
  expect((await replace('new.md', '')).decision).toBeUndefined();
});

test("a server's tool has Claude's name in a policy", async () => {
  const [name, event] = FORMATS.gemini.opening(callOf(['mcp_shop_refund', {}]));
  const fromServer = { ...event, mcp_context: { server_name: 'shop', tool_name: 'refund' } };
  const rules = [{ id: 'no-refunds', tool: ['mcp__shop__refund'], decision: 'deny' }];
  expect(await send('gemini', [name, fromServer], { rules })).toMatchObject(denied('no-refunds'));
});

test("Cursor gets a server tool's output back redacted", async () => {
  const event = FORMATS.cursor.ending(callOf(['MCP:look', {}]), JSON.stringify({ text: workspace.key }));
  expect(await send('cursor', event)).toEqual({ updated_mcp_tool_output: { text: '[REDACTED:API_KEY]' } });
});

describe.each([
  ['codex', 'UserPromptSubmit', 'Stop', 'block'],
  ['gemini', 'BeforeAgent', 'AfterAgent', 'deny'],
  ['copilot', 'userPromptSubmitted', 'agentStop', 'block'],
])('%s', (name, prompt, stop, decision) => {
  test('refuses a prompt with a secret', async () => {
    const answer = await send(name, [prompt, { prompt: `use ${workspace.key}` }]);
    expect(answer).toEqual({ decision, reason: expect.stringContaining('secret.prompt') });
  });

  test('is sent back by a stop gate', async () => {
    const answer = await send(name, [stop, { stop_hook_active: false }], { stop: { files: ['report.md'] } });
    expect(answer).toEqual({ decision, reason: expect.stringContaining('report.md') });
  });
});

describe('the captured events', () => {
  // The project that they were captured in.
  const place = makeWorkspace({
    '.env': 'API_KEY=made-up-ENVVALUE-12345678\n',
    'sub/a.txt': 'in sub\n',
    'raw.txt': 'RAWVALUE\n',
  });
  place.git('clean', '-fxq', 'notes.txt');
  place.write({ 'notes.txt': 'one\ntwo\n' });
  place.git('add', '-f', 'notes.txt', 'sub');
  place.git('commit', '-m', 'More');
  afterAll(place.remove);

  test.each(jsonCases('harness-events.jsonl'))('$harness $hook %#', async ({ harness, hook, note, event }) => {
    const format = note?.includes('.claude') ? 'copilot-as-claude' : harness.replace('-code', '');
    const sent = placed(event, place);
    if (hook === 'tool.execute.before') sent.input.args = sent.output.args;
    const [text, answer] = [JSON.stringify(event), JSON.stringify(await send(format, [hook, sent], {}, place))];
    if (text.includes('ENVVALUE')) expect(answer).toMatch(/^(?!.*ENVVALUE).*\[REDACTED:API_KEY\]/);
    else if (text.includes('cat .env')) expect(answer).toContain('secret.read');
    else if (text.includes('"file_path":"a.txt"')) expect(answer).toContain('Give the whole path');
    else expect(answer).toBe('{}');
  });
});
