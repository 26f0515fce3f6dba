// `hookwall hook`: one event in, one output out. The engine is loaded late, so that its absence blocks as well.
import type { HookOutput } from '../../index.js';
import { type Command, command, EXIT_ERROR, UsageError } from './command.js';
import { readStdin, write } from './stdio.js';

const HELP = `Usage: hookwall hook [--policy FILE]

Reads one hook event on stdin and prints the answer, for a command hook in Claude Code's settings.
The root is the policy's, else CLAUDE_PROJECT_DIR, else the event's cwd.

  --policy FILE   The policy. By default the built-in one
  --json          Changes nothing: the answer is always JSON

Exit code: 0 with an answer, 2 (which blocks) on a failure.
`;

interface Event {
  hook_event_name: string;
  stop_hook_active?: boolean;
}

function readEvent(): Event {
  let event: Partial<Event> | null;
  try {
    event = JSON.parse(readStdin().trim());
  } catch {
    // The parser's message would quote the input, which may hold a secret.
    throw new Error('stdin is not JSON');
  }
  if (typeof event?.hook_event_name !== 'string') throw new Error('the event has no hook_event_name');
  return event as Event;
}

async function answer(event: Event, policyFile: string | undefined): Promise<HookOutput> {
  const { policyAt, rootOf } = require('./policy-option.js') as typeof import('./policy-option.js');
  const { compile } = require('../policy.js') as typeof import('../policy.js');
  const policy = policyAt(policyFile);
  const guard = compile({ ...policy, root: rootOf(policy) }, null);
  try {
    return (await guard.handle(event.hook_event_name, event)) as HookOutput;
  } finally {
    // This also leaves the call for the process that gets its end.
    await guard.close();
  }
}

function reply(output: HookOutput): number {
  write(1, `${JSON.stringify(output)}\n`);
  return 0;
}

function block(event: Event | undefined, error: Error): number {
  const reason = `This could not be checked: ${error.message.replace(/^hookwall: /, '')} [hookwall failure].`;
  // After a call, exit code 2 would still let its output reach the model.
  if (event?.hook_event_name.startsWith('PostTool')) {
    return reply({ continue: false, stopReason: reason, systemMessage: reason });
  }
  // The agent cannot mend the hook, so it must not be sent back for ever.
  if (event?.stop_hook_active) return reply({ systemMessage: reason });
  write(2, `${reason}\n`);
  return EXIT_ERROR;
}

export const run: Command = async (words) => {
  let event: Event | undefined;
  try {
    // The event comes first, since how to block on a wrong option depends on it.
    if (!words.includes('--help') && !words.includes('-h')) event = readEvent();
    return await command(HELP, [], async ({ operands, options }) => {
      if (operands.length > 0) throw new UsageError(`unexpected \`${operands[0]}\`; write --policy FILE`, HELP);
      return reply(await answer(event as Event, options.policy));
    })(words);
  } catch (error) {
    return block(event, error as Error);
  }
};
