// What needs a fresh process: start-up, the command line and memory.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bash, before } from './events.mjs';
import { count, duration, median, megabytes, ratio, size, table, timeEach, timeOnce } from './measure.mjs';

const urlOf = (path) => new URL(`../${path}`, import.meta.url);
export const cli = () => fileURLToPath(urlOf(JSON.parse(readFileSync(urlOf('package.json'), 'utf8')).bin.hookwall));

export const node = ({ root }, words, input) =>
  execFileSync(process.execPath, words, { cwd: root, input, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 });

export async function start({ workspace, peers, scaled }) {
  const event = JSON.stringify(before(workspace, bash('git status && npm test | tail')));
  const runs = Array.from({ length: scaled(15, 3) });
  const inside = (code) => {
    const program = `const event = ${event}, start = performance.now(); ${code}; console.log(performance.now() - start)`;
    return median(runs.map(() => Number(node(workspace, ['--input-type=module', '-e', program]))));
  };
  const whole = async (...words) => median(await timeEach(runs, () => node(workspace, words, event)));
  const row = (name, ours, peer, floor) => [name, duration(ours), duration(peer), ratio(peer, ours), floor];
  const [ours, theirs] = [urlOf('dist/index.js'), peers.safetyNetApi].map(
    (url) => `(await import(${JSON.stringify(url)}))`,
  );
  const rows = [
    row(
      'Import and first decision',
      inside(`await ${ours}.createGuard({ root: event.cwd }).hooks.PreToolUse[0].hooks[0](event)`),
      inside(`${theirs}.checkCommand({ command: event.tool_input.command, cwd: event.cwd })`),
      '',
    ),
    row(
      'Command hook, whole process',
      await whole(cli(), 'hook'),
      await whole(peers.safetyNetCli, 'hook', '--coding-cli'),
      duration(await whole('-e', "JSON.parse(fs.readFileSync(0)).tool_input.command.includes('rm -rf')")),
    ),
  ];
  table('Start-up, median', ['Measure', 'hookwall', 'cc-safety-net', 'Speed-up', 'Substring hook'], rows);
}

export async function replay({ workspace, traffic, scaled }) {
  const file = join(workspace.home, 'transcript.jsonl');
  const line = (_, at) => {
    const { tool: name, input } = traffic[at % traffic.length];
    const message = { role: 'assistant', content: [{ type: 'tool_use', id: `toolu_${at}`, name, input }] };
    return `${JSON.stringify({ type: 'assistant', sessionId: 'bench', cwd: workspace.root, message })}\n`;
  };
  const replayOnce = () => {
    // Exit code 1 says that something would have been stopped.
    const { status, stderr } = spawnSync(process.execPath, [cli(), 'replay', file], {
      cwd: workspace.root,
      maxBuffer: 1 << 28,
    });
    if (status !== 0 && status !== 1) throw new Error(`replay failed: ${stderr}`);
  };
  const rows = [];
  for (const length of [scaled(2000), scaled(20_000)]) {
    writeFileSync(file, Array.from({ length }, line).join(''));
    const { time } = await timeOnce(() => replayOnce());
    rows.push([count(length), duration(time), count(Math.round((1000 * length) / time))]);
  }
  table('`hookwall replay`, whole process', ['Calls', 'Time', 'Calls a second'], rows);
}

export function memory({ workspace, scaled }) {
  // Left to itself, V8 grows its young generation by some 50 MB in any busy loop, which would hide the guard's share.
  const flags = ['--expose-gc', '--max-semi-space-size=1'];
  const probe = (...words) =>
    JSON.parse(node(workspace, [...flags, fileURLToPath(urlOf('bench/memory-probe.mjs')), ...words.map(String)]));
  const [floor, guarded] = ['floor', 'events'].map((kind) => probe(kind, scaled(1_000_000, 1000)));
  const added = ([moment, bytes], at) => [moment, ...[floor[at][1], bytes, bytes - floor[at][1]].map(megabytes)];
  table(
    'Resident memory added',
    ['After', 'An empty hook', 'A default guard', "The guard's share"],
    guarded.map(added),
  );
  const peaks = (kind, sizes) => sizes.map((bytes) => [kind, size(bytes), megabytes(probe(kind, bytes))]);
  const rows = [...peaks('command', [scaled(1e5), scaled(1e6)]), ...peaks('output', [scaled(1e7), scaled(1e8)])];
  table('Peak memory added by one call', ['Input', 'Size', 'Memory'], rows);
}
