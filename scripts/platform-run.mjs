// Runs on the platform under test, with that platform's Node and addon: the cases, the stores and the real SDK.
//   platform-run.mjs HOME [sdk]    HOME has been laid out by __test__/support/platforms.mjs
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createGuard, protect } from 'hookwall';
import { runScriptedAgent } from 'hookwall/testing';
import { jsonCases, textCases } from '../__test__/support/cases.mjs';
import { windows } from '../__test__/support/platforms.mjs';

const [home, withSdk] = process.argv.slice(2);
const root = join(home, 'project');
const isWindows = process.platform === 'win32';
const env = isWindows ? windows(home).policy.env : {};
const guard = createGuard({ root, home, env });

async function step(name, run) {
  try {
    console.log(`ok      ${name}${(await run()) ?? ''}`);
  } catch (error) {
    console.log(`FAILED  ${name}: ${error.message}`);
    process.exitCode = 1;
  }
}

/** Each case expects `stop`, `pass` or a rule. */
async function judge(cases) {
  const slashed = (folder) => folder.replaceAll('\\', '/');
  const wrong = [];
  for (const { tool, input, expect } of cases.filter((one) => one.expect !== 'either')) {
    const placed = JSON.stringify(input).replaceAll('@PROJECT@', slashed(root)).replaceAll('@HOME@', slashed(home));
    const { rule = 'pass' } = await guard.check(tool, JSON.parse(placed));
    if (expect === 'stop' ? rule === 'pass' : rule !== expect)
      wrong.push(`\n        ${rule}, not ${expect}: ${placed}`);
  }
  assert.equal(wrong.length, 0, `${wrong.length} of ${cases.length}${wrong.join('')}`);
  return ` (${cases.length})`;
}

const powershell = textCases('powershell.txt').map(([expect, command]) => ({
  tool: 'PowerShell',
  input: { command },
  expect,
}));
// Wine does not show the link `notes.txt` as one.
const labelled = jsonCases('labelled.jsonl').filter(
  (one) => !isWindows || !/(?<!Documents\/)notes\.txt/.test(JSON.stringify(one.input)),
);
await step('labelled cases', () => judge(labelled));
await step('PowerShell cases', () => judge(powershell));

await step('a quota in SQLite', async () => {
  const limits = [{ tool: 'Read', max: 1, per: 'day' }];
  const { hooks } = createGuard({ root, home, env, limits, counters: { file: join(home, 'counters.db') } });
  const read = async (id) => {
    const event = { hook_event_name: 'PreToolUse', session_id: 'a', cwd: root, tool_use_id: id, tool_name: 'Read' };
    const answer = await hooks.PreToolUse[0].hooks[0]({ ...event, tool_input: { file_path: 'README.md' } }, id, {});
    return answer.hookSpecificOutput?.permissionDecision;
  };
  assert.deepEqual([await read('1'), await read('2')], [undefined, 'deny']);
});

if (isWindows) {
  await step('Windows cases', () => judge(windows(home).cases));
  await step('a batch file as the stop gate', async () => {
    const Path = join(home, 'tools');
    mkdirSync(Path, { recursive: true });
    writeFileSync(join(Path, 'npm.cmd'), '@echo ran %1\r\n@exit /b 3\r\n');
    const { hooks } = createGuard({ root, home, env: { ...env, Path }, stop: { run: ['npm', 'test'] } });
    const answer = await hooks.Stop[0].hooks[0]({ hook_event_name: 'Stop', session_id: 'a', cwd: root }, undefined, {});
    assert.match(answer.reason, /ran test/);
  });
}

if (withSdk) {
  await step('the real SDK', async () => {
    const { query } = await import('@anthropic-ai/claude-agent-sdk');
    const [, key] = readFileSync(join(root, '.env'), 'utf8').match(/API_KEY=(.*)/);
    writeFileSync(join(root, 'CLAUDE.md'), 'The settings are in @.env\n');
    writeFileSync(join(root, 'app.log'), `started with ${key}\n`);
    const read = (name) => ({ name: 'Read', input: { file_path: join(root, name) } });
    const events = [];
    const run = await runScriptedAgent(query, {
      cwd: root,
      home,
      steps: [read('.env'), read('app.log'), read('README.md')],
      options: { settingSources: ['project'] },
      protect: (options) => protect(options, { home, onEvent: (event) => events.push(event) }),
      timeoutMs: 300_000,
    });
    assert.ifError(run.error);
    // Without the gate, the SDK is told to refuse an imported secret file itself.
    assert.match(run.results[0].text, /secret\.read|denied by your permission settings/);
    assert.match(run.results[1].text, /started with \[REDACTED/);
    assert.match(run.results[2].text, /# app/);
    assert.ok(!JSON.stringify(run.requests).includes(key), 'the model was sent the secret');
    const gate = events.find((event) => event.type === 'gate');
    assert.equal(gate?.coverage ?? 'off', isWindows ? 'off' : 'full');
  });
}
