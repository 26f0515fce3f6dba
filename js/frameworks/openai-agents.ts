// `hookwall/openai-agents`: the tools of the OpenAI Agents SDK.
import type { OwnCall } from '../../index.js';
import { type FrameworkOptions, Refusal, Runner } from './runner.js';

export type { FrameworkOptions } from './runner.js';

interface RunContext {
  isToolApproved?: (call: { toolName: string; callId: string }) => boolean | undefined;
}

interface Operation {
  type: 'create_file' | 'update_file' | 'delete_file';
  path: string;
  diff?: string;
  moveTo?: string;
}

type Edit = (operation: Operation, context?: unknown) => Promise<unknown>;

interface AnyTool {
  type: string;
  name: string;
  needsApproval?: (context: RunContext, input: never, callId?: string) => Promise<boolean>;
  invoke?: (context: RunContext, json: string, details?: { toolCall?: { callId: string } }) => Promise<unknown>;
  shell?: { run: (action: object) => Promise<unknown> };
  editor?: Record<'createFile' | 'updateFile' | 'deleteFile', Edit>;
}

const VERBS = { create_file: 'Add', update_file: 'Update', delete_file: 'Delete' } as const;

function asPatch({ type, path, diff = '', moveTo }: Operation): { patch: string } {
  const lines = [`*** ${VERBS[type]} File: ${path}`, ...(moveTo ? [`*** Move to: ${moveTo}`] : []), diff];
  if (`${path}${moveTo}`.includes('\n')) throw new Refusal('A path must not hold a line break [hookwall failure].');
  return { patch: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') };
}

/** The SDK would give the model a stock text for what is thrown, or report a success. */
function orRefused<T>(work: Promise<T>, asOutput: (reason: string) => T): Promise<T> {
  return work.catch((error) => (error instanceof Refusal ? asOutput(error.message) : Promise.reject(error)));
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    // The tool rejects this itself, or else takes plain text.
    return json;
  }
}

function guarded(tool: AnyTool, runner: Runner): AnyTool {
  const { name, invoke, shell, editor } = tool;
  /** A shell and an editor are given no call id, only the same object that approval was asked about. */
  const calls = new WeakMap<object, OwnCall>();
  const describe = (input: object, id?: string): OwnCall =>
    runner.call(shell ? 'shell' : editor ? 'apply_patch' : name, editor ? asPatch(input as Operation) : input, id);
  const needsApproval: AnyTool['needsApproval'] = async (context, input, callId) => {
    const call = describe(input, callId);
    if (!invoke) calls.set(input, call);
    return (await tool.needsApproval?.(context, input, callId)) || runner.needsApproval(call);
  };
  /** Only the SDK's runner calls these, and not before a call that needs approval has it. */
  async function carryOut(input: object, act: (input: unknown) => Promise<unknown>): Promise<unknown> {
    const call = calls.get(input) ?? describe(input);
    const cleared = await runner.clear(call, () => true);
    return runner.run(call, () => act(cleared));
  }

  if (invoke) {
    const guardedInvoke: AnyTool['invoke'] = async (context, json, details) => {
      const call = runner.call(name, parsed(json), details?.toolCall?.callId);
      const input = await runner.clear(
        call,
        () => context?.isToolApproved?.({ toolName: name, callId: call.id ?? '' }) === true,
      );
      return runner.run(call, () =>
        invoke.call(tool, context, input === call.input ? json : JSON.stringify(input), details),
      );
    };
    return { ...tool, needsApproval, invoke: (...call) => orRefused(guardedInvoke(...call), (reason) => reason) };
  }
  if (shell) {
    const failure = (stderr: string): object => ({
      output: [{ stdout: '', stderr, outcome: { type: 'exit', exitCode: 1 } }],
    });
    const run = (action: object): Promise<unknown> =>
      orRefused(
        carryOut(action, (input) => shell.run(input as object)),
        failure,
      );
    return { ...tool, needsApproval, shell: { run } };
  }
  if (!editor) return tool;
  const edit =
    (method: keyof typeof editor): Edit =>
    (operation, context) =>
      orRefused(
        carryOut(operation, () => editor[method](operation, context)),
        (output) => ({ status: 'failed', output }),
      );
  return {
    ...tool,
    needsApproval,
    editor: { createFile: edit('createFile'), updateFile: edit('updateFile'), deleteFile: edit('deleteFile') },
  };
}

/** The same tools, guarded: `new Agent({ tools: guardTools(tools) })`. An ask becomes an interruption. */
export function guardTools<Tool extends { type: string; name: string }>(
  tools: readonly Tool[],
  options: FrameworkOptions = {},
): Tool[] {
  const runner = new Runner(options);
  return tools.map((tool) => guarded(tool, runner) as Tool);
}
