// The time to redact what a tool returns.
import { after, bash, before, hookOf } from './events.mjs';
import { guardIn } from './guard.mjs';
import { cut, makeOutputs } from './inputs.mjs';
import { count, duration, median, ratio, size, table, timeEach, timeWithHold } from './measure.mjs';

/** Each size, with how many texts of it are timed. */
const SIZES = [
  [1e3, 200],
  [1e4, 100],
  [1e5, 20],
  [1e6, 30],
  [1e7, 10],
  [1e8, 3],
];
/** secretlint's time grows much faster than the count of its findings, so it gets the smaller texts only. */
const peerBytes = (kind) => (kind.includes('secret') ? 1e5 : 1e6);

export async function redact({ workspace, peers, scaled }) {
  const [hook, lint] = [hookOf(guardIn(workspace)), await peers.secretlint()];
  const eventOf = (text) => after(before(workspace, bash('make')), text);
  const rows = [];
  for (const [kind, source] of makeOutputs(peers.modules)) {
    let previous;
    for (const [bytes, repeats] of SIZES.filter(([bytes]) => bytes <= scaled(1e8, 1e4))) {
      const texts = Array.from({ length: repeats }, (_, index) => cut(source, bytes, index));
      const runs = [];
      for (const event of texts.map(eventOf)) {
        const { time, hold } = await timeWithHold(() => hook(event));
        runs.push({ time, hold });
      }
      // Waking from the event loop would be most of a short text's time.
      const time = median(bytes < 1e6 ? await timeEach(texts.map(eventOf), hook) : runs.map(({ time }) => time));
      const hold = Math.max(...runs.slice(Math.floor(repeats / 10)).map(({ hold }) => hold));
      const peer = bytes <= peerBytes(kind) && median(await timeEach(texts, lint));
      const beside = peer ? [duration(peer), ratio(peer, time)] : ['', ''];
      rows.push([kind, size(bytes), duration(time), previous ? ratio(time, previous) : '', duration(hold), ...beside]);
      previous = time;
    }
  }
  table('Redaction', ['Output', 'Size', 'Median', 'Growth', 'Longest hold', 'secretlint', 'Speed-up'], rows);
  await manyBlocks(workspace, hook, scaled(200_000));
}

async function manyBlocks(workspace, hook, length) {
  const rows = [];
  for (const [kind, last] of [
    ['Nothing', 'done'],
    ['One secret', workspace.key],
  ]) {
    const textAt = (at) => (at === length - 1 ? last : `row ${at} of the report`);
    const blocks = Array.from({ length }, (_, at) => ({ type: 'text', text: textAt(at) }));
    const event = { ...after(before(workspace, { tool: 'mcp__app__rows', input: {} })), tool_response: blocks };
    const runs = [];
    while (runs.length < 5) runs.push(await timeWithHold(() => hook(event)));
    const [times, holds] = [runs.map(({ time }) => time), runs.map(({ hold }) => hold)];
    rows.push([kind, duration(median(times)), duration(median(holds)), duration(Math.max(...holds))]);
  }
  table(`An output of ${count(length)} blocks`, ['To hide', 'Median', 'Longest hold, median', 'Worst'], rows);
}
