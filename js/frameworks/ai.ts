// `hookwall/ai`: the tools of the Vercel AI SDK, 6 or 7.
import { type FrameworkOptions, Runner } from './runner.js';

export type { FrameworkOptions } from './runner.js';

interface CallOptions {
  toolCallId: string;
  messages?: { content: string | Record<string, unknown>[] }[];
}

interface AnyTool {
  execute?: (input: unknown, options: CallOptions) => unknown;
  needsApproval?: boolean | ((input: unknown, options: CallOptions) => boolean | PromiseLike<boolean>);
}

const isStream = (value: unknown): value is AsyncIterable<unknown> =>
  typeof value === 'object' && value !== null && Symbol.asyncIterator in value;

/** Running is no proof of approval: in version 7, a `toolApproval` function overrides the tool's `needsApproval`. */
function isApproved({ toolCallId, messages = [] }: CallOptions): boolean {
  const parts = messages.flatMap(({ content }) => (typeof content === 'string' ? [] : content));
  const request = parts.findLast((part) => part.type === 'tool-approval-request' && part.toolCallId === toolCallId);
  const answers = parts.filter((part) => part.type === 'tool-approval-response');
  return answers.some((answer) => request && answer.approvalId === request.approvalId && answer.approved === true);
}

function guarded(name: string, tool: AnyTool, runner: Runner): AnyTool {
  const { execute, needsApproval: own = false } = tool;
  // The provider or the client runs this one.
  if (!execute) return tool;
  const isGenerator = Object.prototype.toString.call(execute) === '[object AsyncGeneratorFunction]';
  return {
    ...tool,
    needsApproval: async (input, options) =>
      (typeof own === 'function' ? await own(input, options) : own) ||
      runner.needsApproval(runner.call(name, input, options.toolCallId)),
    execute(input, options) {
      const call = runner.call(name, input, options.toolCallId);
      const cleared = (): Promise<unknown> => runner.clear(call, () => isApproved(options));
      // Whether the output is a stream must be plain from what is returned at once.
      if (isGenerator) {
        return runner.stream(call, async () => execute.call(tool, await cleared(), options) as AsyncIterable<unknown>);
      }
      return cleared().then((input) => runner.run(call, () => lastOf(execute.call(tool, input, options))));
    },
  };
}

/** A plain function may return a stream too, of which the model gets the last part. */
async function lastOf(output: unknown): Promise<unknown> {
  if (!isStream(output)) return output;
  let last: unknown;
  for await (const part of output) last = part;
  return last;
}

/** The same tools, guarded: `generateText({ tools: guardTools(tools) })`. An ask becomes a request for approval. */
export function guardTools<Tools extends Record<string, object>>(tools: Tools, options: FrameworkOptions = {}): Tools {
  const runner = new Runner(options);
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, guarded(name, tool, runner)])) as Tools;
}
