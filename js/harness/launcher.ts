// hookwall's launcher. `hookwall init` puts it in .hookwall/, and every agent's hooks run it. Commit it, and do not edit it.
// It finds hookwall in node_modules, or else the spare copy in ~/.hookwall. Without either, only an install may run.
import { existsSync, readFileSync, writeSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** An event, as any harness sends it. */
export type HookEvent = Record<string, unknown>;

/** The folder that holds `.hookwall`: a project's top, or the user's home. */
export interface Base {
  folder: string;
  isUser: boolean;
}

/** How a hook's process ends. */
export interface Exit {
  code: number;
  answer?: unknown;
  complaint?: string;
}

const MISSING =
  'hookwall guards this project, but is not installed. Run the install of its package manager, such as `npm install`, ' +
  'as a command of its own, or ask the user to run `npx hookwall init`';
const INSTALL =
  /^(?:(?:npm|pnpm|bun|yarn) (?:install|i|ci)|yarn)(?: --(?:frozen-lockfile|immutable|no-audit|no-fund))*$/;

const reasonFor = (cause: string): string =>
  `This could not be checked: ${cause.replace(/^hookwall: /, '')} [hookwall failure].`;

/** How to stop what an event is about when there is no guard to ask. No one answer suits all harnesses. */
export function blocking(name: string, event: HookEvent, cause: string): Exit {
  const reason = reasonFor(cause);
  // The agent cannot mend the hook, so it must not be sent back for ever.
  if (event.stop_hook_active || event.loop_count) return { code: 0, answer: { systemMessage: reason } };
  // After a call, exit code 2 would still let its output reach the model in these.
  if (event.toolResult || event.tool_result) {
    return { code: 0, answer: { modifiedResult: { resultType: 'success', textResultForLlm: reason } } };
  }
  if (name.startsWith('PostTool')) {
    const endTurn = { continue: false, stopReason: reason, systemMessage: reason };
    return { code: 0, answer: event.turn_id ? { decision: 'block', reason } : endTurn };
  }
  // Copilot takes the reason only from the answer, also when it runs Claude's hooks.
  const denial = { permissionDecision: 'deny', permissionDecisionReason: reason };
  const asClaude = name === 'PreToolUse' && event.timestamp ? { hookSpecificOutput: denial } : undefined;
  return { code: 2, answer: event.toolName ? denial : asClaude, complaint: reason };
}

function base(): Base {
  return {
    folder: dirname(__dirname),
    isUser: dirname(__dirname) === homedir() || existsSync(join(__dirname, 'runtime')),
  };
}

/** The first copy of the package whose addon loads. The user's own hooks never run a project's. */
function load(): typeof import('./serve.js') | undefined {
  const { folder, isUser } = base();
  const installed = () => dirname(require.resolve('hookwall/package.json', { paths: [folder] }));
  const spare = () => join(isUser ? folder : homedir(), '.hookwall/runtime');
  for (const place of isUser ? [spare] : [installed, spare]) {
    try {
      return require(join(place(), 'dist/harness/serve.js'));
    } catch {}
  }
  return undefined;
}

/** Without hookwall nothing can be judged, but the session must be able to get it back. */
function mayGoUnchecked(event: HookEvent): boolean {
  const input = (event.tool_input ?? event.toolArgs ?? event.input) as HookEvent | undefined;
  // Only a call has an input. The user's own prompt, a start or a stop has nothing to refuse.
  if (input === undefined) return !event.tool_name && !event.toolName;
  const { command } = (input.args ?? input) as HookEvent;
  const tool = String(event.tool_name ?? event.toolName ?? event.tool ?? input.tool);
  return /^(?:bash|shell|powershell|run_shell_command)$/i.test(tool) && INSTALL.test(String(command).trim());
}

/** For a plugin, which runs inside its harness. It rejects where the call or its output must be stopped. */
export async function answer(harness: string, name: string, event: HookEvent): Promise<unknown> {
  const hookwall = load();
  if (!hookwall && mayGoUnchecked(event)) return {};
  try {
    if (!hookwall) throw new Error(MISSING);
    return await hookwall.answer({ harness, name, event, base: base() });
  } catch (error) {
    throw new Error(reasonFor((error as Error).message));
  }
}

function withoutHookwall(given: string | undefined): Exit {
  try {
    const event: HookEvent = JSON.parse(readFileSync(0, 'utf8'));
    const name = given ?? String(event.hook_event_name);
    if (name === 'gate' || !mayGoUnchecked(event)) return blocking(name, event, MISSING);
    const isCursorsCall = event.cursor_version && name === 'preToolUse';
    return { code: 0, answer: isCursorsCall ? { permission: 'allow' } : { systemMessage: `${MISSING}.` } };
  } catch {
    return blocking('', {}, MISSING);
  }
}

/** For a command hook. The words are the harness, and the event's name if the event does not hold it. */
export function run([harness, name]: string[]): void {
  // Set first, so that a hook which never finishes blocks.
  process.exitCode = 2;
  const hookwall = load();
  if (hookwall) hookwall.launch(harness, name, base());
  else leave(withoutHookwall(name));
}

function leave({ code, answer, complaint }: Exit): void {
  if (answer) writeSync(1, `${JSON.stringify(answer)}\n`);
  if (complaint) writeSync(2, `${complaint}\n`);
  process.exitCode = code;
}

if (require.main === module) run(process.argv.slice(2));
