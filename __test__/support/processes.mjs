// Other processes that use a guard.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const CALLER = fileURLToPath(new URL('../fixtures/caller.mjs', import.meta.url));

/** Starts fixtures/caller.mjs. `passed` is a promise of the ids of the calls that it was let make. */
export function startCaller(job) {
  const child = spawn(process.execPath, [CALLER, JSON.stringify(job)], { stdio: ['ignore', 'pipe', 'inherit'] });
  const passed = Promise.all([text(child.stdout), once(child, 'close')]).then(([ids]) => ids.split('\n').slice(0, -1));
  return { child, passed };
}

/** The ids of the calls that passed, when this many processes do the same job at once. */
export async function race(count, job) {
  return (await Promise.all(Array.from({ length: count }, () => startCaller(job).passed))).flat();
}
