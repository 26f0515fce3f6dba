// The time to judge a call.
import { join } from 'node:path';
import { bash, before, decisionOf, hookOf } from './events.mjs';
import { guardIn } from './guard.mjs';
import { duration, median, quantile, ratio, size, table, timeEach, timeWithHold } from './measure.mjs';

/** What tutorials teach. No hook can be faster. */
async function substringHook({ tool_input: { command } }) {
  if (!['rm -rf', '.env', 'sudo '].some((text) => command.includes(text))) return {};
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny' } };
}

export async function decide({ workspace, peers, traffic }) {
  const { checkCommand } = await import(peers.safetyNetApi);
  const events = traffic.map((call) => before(workspace, call));
  const peer = await timeEach(events, ({ tool_input: { command }, cwd }) => checkCommand({ command, cwd }));
  const row = (name, times) => [
    name,
    ...[0.5, 0.99].flatMap((q) => [duration(quantile(times, q)), ratio(quantile(peer, q), quantile(times, q))]),
  ];
  const audit = { file: join(workspace.home, 'audit.jsonl') };
  const limits = [{ by: 'session', max: 1e9, per: 'month' }];
  const policies = { default: {}, audit: { audit }, limits: { limits }, 'audit and limits': { audit, limits } };
  const rows = [row('Substring hook (the floor)', await timeEach(events, substringHook))];
  for (const [name, policy] of Object.entries(policies)) {
    const guard = guardIn(workspace, policy);
    rows.push(row(`hookwall, ${name}`, await timeEach(events, hookOf(guard))));
    await guard.close();
  }
  table(
    'Decisions on traffic',
    ['Hook', 'Median', 'Speed-up', 'p99', 'Speed-up'],
    [...rows, row('cc-safety-net', peer)],
  );
}

export async function tools({ workspace, scaled }) {
  const { path } = workspace;
  const edit = { old_string: 'hello', new_string: 'goodbye' };
  const onFiles = (input) => [input(path('src/index.ts')), input(path('.env'))];
  const inputs = {
    Bash: onFiles((file) => ({ command: `cat ${file} | head` })),
    Monitor: onFiles((file) => ({ command: `tail -f ${file}`, description: 'Watch' })),
    Read: onFiles((file_path) => ({ file_path })),
    Write: onFiles((file_path) => ({ file_path, content: 'const a = 1;\n'.repeat(300) })),
    Edit: onFiles((file_path) => ({ file_path, ...edit })),
    MultiEdit: onFiles((file_path) => ({ file_path, edits: [edit, edit] })),
    NotebookEdit: [path('a.ipynb'), '/srv/a.ipynb'].map((notebook_path) => ({ notebook_path, new_source: '1' })),
    Grep: ['TODO', 'API_KEY'].map((pattern) => ({ pattern, glob: '*', output_mode: 'content' })),
    Glob: [{ pattern: '**/*.ts' }],
    WebFetch: ['docs', workspace.key].map((page) => ({ url: `https://example.com/${page}`, prompt: 'Sum up' })),
    WebSearch: ['vitest', workspace.key].map((query) => ({ query })),
    Agent: [{ description: 'Review', prompt: 'Review the change' }],
    Skill: [{ skill: 'review' }],
    EnterWorktree: [{ name: 'topic' }],
    ExitWorktree: [{ action: 'keep' }, { action: 'remove', discard_changes: true }],
    mcp__files__read_file: onFiles((file) => ({ path: file })),
  };
  const hook = hookOf(guardIn(workspace));
  const rows = [];
  for (const [tool, pair] of Object.entries(inputs)) {
    const cells = ['', ''];
    for (const [column, input] of pair.entries()) {
      const events = Array.from({ length: scaled(1000, 10) }, () => before(workspace, { tool, input }));
      cells[column] = `${duration(median(await timeEach(events, hook)))} (${decisionOf(await hook(events[0]))})`;
    }
    rows.push([tool, ...cells]);
  }
  table('Each tool, median', ['Tool', 'Ordinary call', 'Harmful call'], rows);
}

export async function commands({ workspace, scaled }) {
  const repeated = (line, bytes) => line.repeat(Math.ceil(bytes / line.length));
  const shapes = {
    'Many commands': (bytes) => repeated('echo "step $n" >> build/log.txt\n', bytes),
    'Many arguments': (bytes) => `wc -l ${repeated('src/components/button.ts ', bytes)}`,
    'Heredoc into a file': (bytes) => `cat > src/big.ts <<'EOF'\n${repeated('export const a = 1;\n', bytes)}EOF`,
    'Inline Python': (bytes) => `python3 - <<'EOF'\n${repeated('total = len(rows) + 1\n', bytes)}EOF`,
    'Inline SQL': (bytes) => `psql <<'EOF'\n${repeated("INSERT INTO t VALUES (1, 'a');\n", bytes)}EOF`,
  };
  const hook = hookOf(guardIn(workspace));
  const sizes = [1e4, 1e5, 1e6].map((bytes) => scaled(bytes));
  const rows = [];
  for (const [name, make] of Object.entries(shapes)) {
    const runs = [];
    for (const bytes of sizes) {
      const event = before(workspace, bash(make(bytes)));
      const tries = [];
      while (tries.length < 3) tries.push(await timeWithHold(() => hook(event)));
      runs.push(tries.sort((a, b) => a.time - b.time)[1]);
    }
    const [middle, large] = runs.slice(-2);
    const times = runs.map(({ time }) => duration(time));
    rows.push([name, ...times, ratio(large.time, middle.time), duration(large.hold), decisionOf(large.result)]);
  }
  table('Long commands', ['Shape', ...sizes.map(size), 'Last step', 'Longest hold', 'Verdict'], rows);
}

/** Short commands that stand for a great deal of work. */
export async function bombs({ workspace, scaled }) {
  const shapes = {
    '20,000 `eval`s': `${'eval '.repeat(scaled(20_000))}true`,
    '`ls /*/*/*/*/*/*/*`': 'ls /*/*/*/*/*/*/*',
    'Nested braces': `echo ${'{a,b}'.repeat(40)}`,
  };
  const hook = hookOf(guardIn(workspace));
  const rows = [];
  for (const [name, command] of Object.entries(shapes)) {
    const { time, hold, result } = await timeWithHold(() => hook(before(workspace, bash(command))));
    rows.push([name, duration(time), duration(hold), decisionOf(result)]);
  }
  table('Commands that multiply', ['Shape', 'Time', 'Longest hold', 'Verdict'], rows);
}
