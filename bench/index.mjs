// Times hookwall through the interfaces that users call, beside its peers, and prints Markdown tables.
//   npm run bench -- [--traffic FILE] [--scale FRACTION] [PART ...]
// FILE has one `{ "tool": …, "input": … }` a line, where @PROJECT@ and @HOME@ stand for those folders.
// A scale under 1 shrinks every input, to try the benchmark itself.
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { makeWorkspace } from '../__test__/support/workspace.mjs';
import { bombs, commands, decide, tools } from './decisions.mjs';
import { gate } from './gate.mjs';
import { makeTraffic, readTraffic } from './inputs.mjs';
import { duration, timeOnce } from './measure.mjs';
import { redact } from './outputs.mjs';
import { installPeers } from './peers.mjs';
import { patterns, rules, tenants } from './policies.mjs';
import { memory, replay, start } from './processes.mjs';
import { tree } from './trees.mjs';
import { undo } from './undo.mjs';

const PARTS = {
  decide,
  tools,
  commands,
  bombs,
  patterns,
  rules,
  tenants,
  redact,
  gate,
  tree,
  undo,
  start,
  replay,
  memory,
};

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { traffic: { type: 'string' }, scale: { type: 'string', default: '1' } },
});
const scale = Number(flags.scale);
const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
if (unknown || !(scale > 0)) {
  console.error(
    unknown ? `No part "${unknown}". Choose from: ${Object.keys(PARTS).join(' ')}` : '--scale must be over 0',
  );
  process.exit(2);
}

const peers = installPeers();
const workspace = makeWorkspace();
// A guard reads its process's variables and its home's credential stores, which would make the figures this machine's.
for (const name of Object.keys(process.env)) if (name !== 'PATH') delete process.env[name];
process.env.HOME = workspace.home;

try {
  const scaled = (count, least = 1) => Math.max(least, Math.round(count * scale));
  const traffic = flags.traffic ? readTraffic(flags.traffic, workspace) : makeTraffic(2000);
  const bench = { workspace, peers, scaled, traffic: traffic.slice(0, scaled(2000, 30)) };
  const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  console.log(`${machine}, ${process.platform} ${process.arch}, Node ${process.versions.node}.`);
  console.log(`Traffic: ${bench.traffic.length} ${flags.traffic ? 'recorded' : 'generated'} calls. Scale: ${scale}.`);
  for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
    const { time } = await timeOnce(() => PARTS[name](bench));
    console.error(`[${name} took ${duration(time)}]`);
  }
} finally {
  workspace.remove();
}
