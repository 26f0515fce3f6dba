// A Messages API on loopback that says what a script tells it to.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface ScriptedCall {
  name: string;
  input: Record<string, unknown>;
}

/** One turn of the model: text, a tool call, or several of those at once. */
export type Turn = string | ScriptedCall | readonly (string | ScriptedCall)[];

/** A turn, or a function that makes one from what the model was sent. */
export type Step = Turn | ((request: ModelRequest) => Turn | Promise<Turn>);

export interface Script {
  /** The model's turns, in order. When they run out it says "done". */
  steps?: readonly Step[] | undefined;
  /** The turns of each subagent, by the prompt that it is started with. */
  subagents?: Record<string, readonly Step[]> | undefined;
}

export interface ContentBlock {
  type: string;
  text?: string;
  tool_use_id?: string;
  is_error?: boolean;
  content?: string | ContentBlock[];
}

/** The body of a request: all that a real model would have seen. */
export interface ModelRequest {
  model: string;
  messages: { role: string; content: string | ContentBlock[] }[];
  tools?: { name: string }[];
  system?: string | ContentBlock[];
}

/** A call with its result as the model saw it. If the model never saw one, there is no `text`. */
export interface CallResult extends ScriptedCall {
  text?: string;
  isError?: boolean;
}

export interface ScriptedModel {
  /** The variables that point the SDK at this model. */
  readonly env: Record<string, string>;
  readonly requests: ModelRequest[];
  readonly results: CallResult[];
  /** What a step function threw, if one did. */
  readonly error: unknown;
  close(): Promise<void>;
}

type Reply = { type: 'text'; text: string } | ({ type: 'tool_use'; id: string } & ScriptedCall);

function blocksOf(content: string | ContentBlock[] = []): ContentBlock[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function stream(response: ServerResponse, id: string, model: string, blocks: Reply[]): void {
  const send = (type: string, data: object): void => {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  };
  const usage = { input_tokens: 10, output_tokens: 1 };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', { message: { id, type: 'message', role: 'assistant', model, content: [], usage } });
  for (const [index, block] of blocks.entries()) {
    const [empty, delta] =
      block.type === 'text'
        ? [{ text: '' }, { type: 'text_delta', text: block.text }]
        : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
    send('content_block_start', { index, content_block: { ...block, ...empty } });
    send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  }
  const callsTools = blocks.some((block) => block.type === 'tool_use');
  send('message_delta', { delta: { stop_reason: callsTools ? 'tool_use' : 'end_turn' }, usage });
  send('message_stop', {});
  response.end();
}

/** Starts the model by itself, for code that calls `query()` on its own. `runScriptedAgent` does this for you. */
export async function startScriptedModel({ steps = [], subagents = {} }: Script = {}): Promise<ScriptedModel> {
  const mainSteps = [...steps];
  const subagentSteps = Object.entries(subagents).map(([prompt, own]) => ({ prompt, steps: [...own] }));
  const requests: ModelRequest[] = [];
  const calls = new Map<string, CallResult>();
  let error: unknown;

  function noteResults(request: ModelRequest): void {
    for (const block of request.messages.flatMap((message) => blocksOf(message.content))) {
      const call = calls.get(block.tool_use_id ?? '');
      if (!call || call.text !== undefined) continue;
      call.text = blocksOf(block.content)
        .map((part) => part.text ?? `[${part.type}]`)
        .join('\n');
      call.isError = block.is_error === true;
    }
  }

  async function nextTurn(request: ModelRequest): Promise<Turn> {
    // A request with no tools is the SDK's own, such as for a title, and must not use up a step.
    if (!request.tools?.length) return 'done';
    const opening = blocksOf(request.messages[0]?.content).map((block) => block.text);
    const step = (subagentSteps.find(({ prompt }) => opening.includes(prompt))?.steps ?? mainSteps).shift() ?? 'done';
    return typeof step === 'function' ? step(request) : step;
  }

  function toReply(part: string | ScriptedCall): Reply {
    if (typeof part === 'string') return { type: 'text', text: part };
    // A resumed session holds the calls of earlier runs, so a count would give their ids again.
    const id = `toolu_${randomUUID().replaceAll('-', '')}`;
    calls.set(id, { name: part.name, input: part.input });
    return { type: 'tool_use', id, name: part.name, input: part.input };
  }

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (incoming.method !== 'POST' || incoming.url?.split('?')[0] !== '/v1/messages') {
      response.writeHead(404).end();
      return;
    }
    const request = (await json(incoming)) as ModelRequest;
    const id = `msg_${requests.push(request)}`;
    noteResults(request);
    stream(response, id, request.model, [await nextTurn(request)].flat().map(toReply));
  }

  const server = createServer((incoming, response) =>
    answer(incoming, response).catch((cause: unknown) => {
      error ??= cause;
      // The SDK would retry a 500.
      (response.headersSent ? response : response.writeHead(400)).end();
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    env: {
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      ANTHROPIC_API_KEY: 'made-up-key',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    },
    requests,
    get results(): CallResult[] {
      return [...calls.values()];
    },
    get error(): unknown {
      return error;
    },
    close: (): Promise<void> => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
