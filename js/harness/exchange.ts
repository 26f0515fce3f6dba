// One event on stdin, one answer on stdout. It needs no addon, so that the lack of one blocks as well.
import { readStdin, write } from '../stdio.js';
import { blocking, type Exit, type HookEvent } from './launcher.js';

/** Shorter than the time-out that `init` registers, after which Gemini and Copilot would let the call run. */
const DEADLINE_MS = 50_000;
/** A stop gate has a time limit of its own. */
const STOPS = ['Stop', 'SubagentStop', 'AfterAgent', 'agentStop', 'stop'];

function readEvent(): HookEvent {
  let event: unknown;
  try {
    event = JSON.parse(readStdin().trim());
  } catch {
    // The parser's message would quote the input, which may hold a secret.
    throw new Error('stdin is not JSON');
  }
  if (typeof event !== 'object' || event === null) throw new Error('stdin holds no event');
  return event as HookEvent;
}

function say({ code, answer, complaint }: Exit): number {
  if (answer !== undefined) write(1, `${JSON.stringify(answer)}\n`);
  if (complaint) write(2, `${complaint}\n`);
  return code;
}

/** Returns the exit code. `given` is the event's name, for a harness that leaves it out of the event. */
export async function exchange(
  given: string | undefined,
  answer: (name: string, event: HookEvent) => Promise<unknown>,
): Promise<number> {
  let [name, event]: [string, HookEvent] = [given ?? '', {}];
  let deadline: NodeJS.Timeout | undefined;
  try {
    event = readEvent();
    if (!given && typeof event.hook_event_name !== 'string') throw new Error('the event has no hook_event_name');
    name ||= event.hook_event_name as string;
    const giveUp = () => process.exit(say(blocking(name, event, `no answer came within ${DEADLINE_MS} ms`)));
    if (!STOPS.includes(name)) deadline = setTimeout(giveUp, DEADLINE_MS);
    return say({ code: 0, answer: await answer(name, event) });
  } catch (error) {
    return say(blocking(name, event, (error as Error).message));
  } finally {
    clearTimeout(deadline);
  }
}
