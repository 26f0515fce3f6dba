// Reads a list of commands on stdin and prints the hook's reasons. With `worker`, they are judged on a worker thread.
import { text } from 'node:stream/consumers';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { createGuard } from '../../dist/index.js';

async function judge(commands) {
  const [hook] = createGuard().hooks.PreToolUse[0].hooks;
  const event = { hook_event_name: 'PreToolUse', session_id: 's', transcript_path: '', cwd: process.cwd() };
  const reasons = [];
  for (const command of commands) {
    const output = await hook({ ...event, tool_name: 'Bash', tool_input: { command }, tool_use_id: 't' });
    reasons.push(output.hookSpecificOutput?.permissionDecisionReason ?? '');
  }
  return JSON.stringify(reasons);
}

if (isMainThread) {
  const commands = JSON.parse(await text(process.stdin));
  if (process.argv[2] === 'worker')
    new Worker(new URL(import.meta.url), { workerData: commands }).on('message', console.log);
  else console.log(await judge(commands));
} else {
  parentPort.postMessage(await judge(workerData));
}
