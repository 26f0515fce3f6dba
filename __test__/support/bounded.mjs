// Judges commands in a process of their own, under caps on memory and time. No command is ever run.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const JUDGE = fileURLToPath(new URL('../fixtures/bounded-judge.mjs', import.meta.url));
const MEMORY_KB = 1 << 20;
const KILL_AFTER_MS = 100_000;

/** The hook's reason for each command, or '' for a pass. It throws if the process dies or has to be killed. */
export function reasonsUnderCaps({ root, home }, commands, thread) {
  // The cap is on data, since V8 reserves far more address space than it uses. Only Linux enforces it.
  const capped = ['-c', `ulimit -d ${MEMORY_KB} 2>/dev/null; exec "$@"`, 'sh', process.execPath, JUDGE, thread];
  const { status, signal, stdout, stderr } = spawnSync('sh', capped, {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: home },
    input: JSON.stringify(commands),
    encoding: 'utf8',
    timeout: KILL_AFTER_MS,
    killSignal: 'SIGKILL',
  });
  if (status !== 0) throw new Error(`the process ended with ${signal ?? status}: ${stderr.slice(0, 500)}`);
  return JSON.parse(stdout);
}
