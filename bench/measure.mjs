// Timing, and the tables that it is printed in. Every time is in milliseconds.
import { setImmediate as nextTurn } from 'node:timers/promises';

export const quantile = (times, q) => times.toSorted((a, b) => a - b)[Math.floor(times.length * q)];
export const median = (times) => quantile(times, 0.5);

export async function timeOnce(run) {
  const start = performance.now();
  const result = await run();
  return { time: performance.now() - start, result };
}

/** The time of each input, seen once. The first tenth is left out as warm-up. */
export async function timeEach(inputs, run) {
  const times = [];
  for (const input of inputs) {
    const start = performance.now();
    await run(input);
    times.push(performance.now() - start);
  }
  return times.slice(Math.floor(inputs.length / 10));
}

/** Also gives the longest stretch in which the event loop could not turn. */
export async function timeWithHold(run) {
  await nextTurn();
  let [hold, last] = [0, performance.now()];
  const turn = () => {
    hold = Math.max(hold, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(turn, 1);
  const timed = await timeOnce(run).finally(() => clearInterval(timer));
  turn();
  return { ...timed, hold };
}

const rounded = (value) => Number(value.toPrecision(3)).toLocaleString('en-US');

export const count = (value) => value.toLocaleString('en-US');
export const ratio = (over, under) => `${rounded(over / under)}×`;
export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
export const size = (bytes) => (bytes < 1e6 ? `${rounded(bytes / 1e3)} KB` : `${rounded(bytes / 1e6)} MB`);

export function duration(time) {
  if (time < 1) return `${rounded(time * 1000)} µs`;
  return time < 1000 ? `${rounded(time)} ms` : `${rounded(time / 1000)} s`;
}

export function table(title, header, rows) {
  const line = (cells) => `| ${cells.join(' | ')} |`;
  console.log(['', `### ${title}`, '', ...[header, header.map(() => '---'), ...rows].map(line)].join('\n'));
}
