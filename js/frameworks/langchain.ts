// `hookwall/langchain`: middleware for LangChain.js agents.
import type { AgentMiddleware } from 'langchain' with { 'resolution-mode': 'import' };
import { messageOf } from '../native.js';
import { type FrameworkOptions, Refusal, Runner } from './runner.js';

export type { FrameworkOptions } from './runner.js';

/** Interrupts, and commands to a parent graph, are thrown. */
const steersGraph = (error: unknown): boolean =>
  (error as { is_bubble_up?: boolean } | undefined)?.is_bubble_up === true;

/** A yes in the form of LangChain's own human-in-the-loop middleware, or just `true`. */
const isYes = (answer: unknown): boolean =>
  answer === true || (answer as { decisions?: { type: string }[] } | undefined)?.decisions?.[0]?.type === 'approve';

/** `createAgent({ middleware: [guardMiddleware()] })`. An ask becomes an interrupt, and is refused without a checkpointer. */
export function guardMiddleware(options: FrameworkOptions = {}): AgentMiddleware {
  const runner = new Runner(options);
  return {
    name: 'hookwall',
    async wrapToolCall(request, handler) {
      const { ToolMessage } = await import('langchain');
      const { toolCall, runtime } = request;
      const { name, args, id = '' } = toolCall;
      const { thread_id: thread, __pregel_checkpointer: checkpointer } = runtime.configurable ?? {};
      const call = runner.call(name, args, id || undefined);
      if (thread !== undefined && options.sessionId === undefined) call.sessionId = String(thread);
      const isApproved = (description: string): boolean => {
        const question = {
          actionRequests: [{ name, args, description }],
          reviewConfigs: [{ actionName: name, allowedDecisions: ['approve', 'reject'] }],
        };
        return Boolean(checkpointer) && isYes(runtime.interrupt?.(question));
      };

      try {
        const input = (await runner.clear(call, isApproved)) as typeof args;
        let result!: Awaited<ReturnType<typeof handler>>;
        // A tool that changes the graph's state returns a command, with its messages inside.
        const messagesIn = (): { content: unknown }[] =>
          ToolMessage.isInstance(result)
            ? [result]
            : ((result.update as { messages?: [] } | undefined)?.messages ?? []);
        const act = async (): Promise<unknown[]> => {
          result = await handler({ ...request, toolCall: { ...toolCall, args: input } });
          return messagesIn().map((message) => message.content);
        };
        const contents = await runner.run(call, act, steersGraph);
        for (const [at, message] of messagesIn().entries()) {
          // A message is stored by what it was made with.
          for (const holder of [message, (message as { lc_kwargs?: object }).lc_kwargs ?? {}])
            Object.assign(holder, { content: contents[at] });
        }
        return result;
      } catch (error) {
        if (steersGraph(error)) throw error;
        // Under any middleware of this kind, an error that is thrown on would end the run.
        const content = error instanceof Refusal ? error.message : `Error: ${messageOf(error)}`;
        return new ToolMessage({ content, name, tool_call_id: id, status: 'error' });
      }
    },
  };
}
