// Runs in a fresh process in the project's folder, and prints what one measure of memory comes to.
//   node --expose-gc memory-probe.mjs floor|events|command|output AMOUNT
import { setImmediate as nextTurn } from 'node:timers/promises';
import { after, bash, before, hookOf } from './events.mjs';
import { count } from './measure.mjs';

const EVENTS_A_SESSION = 10;
const [kind, amount] = [process.argv[2], Number(process.argv[3])];
const workspace = { root: process.cwd(), home: process.env.HOME };

async function resident() {
  globalThis.gc();
  await nextTurn();
  return process.memoryUsage.rss();
}

const empty = await resident();
const hook = kind === 'floor' ? async () => ({}) : hookOf((await import('./guard.mjs')).guardIn(workspace));

/** Two events. Each call makes a folder, which its session remembers. */
async function call(at) {
  const session = `session-${Math.floor((2 * at) / EVENTS_A_SESSION)}`;
  const event = before(workspace, bash(`mkdir out${at} && git status`), session);
  await hook(event);
  await hook(after(event, 'nothing to commit\n'));
}

async function overEvents() {
  const rows = [['Import and the first call', (await resident()) - empty]];
  let calls = 1;
  for (const events of [0.01, 0.1, 0.5, 1].map((share) => Math.round(share * amount))) {
    while (2 * calls < events) await call(calls++);
    rows.push([
      `${count(events)} events from ${count(events / EVENTS_A_SESSION)} sessions`,
      (await resident()) - empty,
    ]);
  }
  return rows;
}

async function peak() {
  const line = 'echo "step $n" >> build/log.txt\n';
  const text = Buffer.alloc(Math.ceil(amount / line.length) * line.length, line).toString();
  const event = kind === 'command' ? before(workspace, bash(text)) : after(before(workspace, bash('make')), text);
  let highest = await resident();
  const start = highest;
  // The system's own high-water mark is inherited from the parent, so this samples instead.
  const sample = () => {
    highest = Math.max(highest, process.memoryUsage.rss());
  };
  const timer = setInterval(sample, 1);
  await hook(event);
  clearInterval(timer);
  sample();
  return highest - start;
}

await call(0);
console.log(JSON.stringify(await (kind === 'floor' || kind === 'events' ? overEvents() : peak())));
