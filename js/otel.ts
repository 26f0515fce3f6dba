// `hookwall/otel`: a guard's events as OpenTelemetry spans and counters, under the GenAI conventions.
import {
  type Attributes,
  type Meter,
  metrics,
  type Span,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api';
import type { GuardEvent } from '../index.js';

export interface TelemetryOptions {
  /** By default that of the global provider. */
  tracer?: Tracer | undefined;
  /** By default that of the global provider. */
  meter?: Meter | undefined;
}

type EventOf<Type> = Extract<GuardEvent, { type: Type }>;

/** A query that is aborted never ends its calls, so the oldest span is ended once there are this many. */
const MAX_OPEN_SPANS = 10_000;

const keyOf = ({ user, sessionId, toolUseId }: EventOf<'verdict' | 'result'>): string =>
  JSON.stringify([user?.tenant, user?.id, sessionId, toolUseId]);

function ofCall({ tool, toolUseId, sessionId, subagent, user }: EventOf<'verdict' | 'result'>): Attributes {
  return {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': tool,
    'gen_ai.tool.call.id': toolUseId,
    'gen_ai.conversation.id': sessionId,
    'gen_ai.agent.name': subagent,
    'user.id': user?.id,
    'hookwall.tenant': user?.tenant,
  };
}

/** A function for the policy's `onEvent`. No input, output or reason goes into a span. */
export function telemetry(options: TelemetryOptions = {}): (event: GuardEvent) => void {
  const { tracer = trace.getTracer('hookwall'), meter = metrics.getMeter('hookwall') } = options;
  const verdicts = meter.createCounter('hookwall.verdicts', { description: 'Calls and prompts that were judged' });
  const calls = meter.createCounter('hookwall.calls', { description: 'Calls that are over, by outcome' });
  const redactions = meter.createCounter('hookwall.redactions', { description: 'Names hidden in outputs' });
  const errors = meter.createCounter('hookwall.errors', { description: 'Leaks that ended a turn, and failed stores' });
  const open = new Map<string, Span>();

  const start = (event: EventOf<'verdict' | 'result'>): Span =>
    tracer.startSpan(`execute_tool ${event.tool}`, { attributes: ofCall(event) });

  function end(key: string): void {
    open.get(key)?.end();
    open.delete(key);
  }

  function judged(event: EventOf<'verdict'>): void {
    const { decision, rule, observed } = event.verdict;
    const found = {
      'hookwall.decision': decision,
      'hookwall.enforced': event.enforced,
      ...(rule && { 'hookwall.rule': rule }),
    };
    verdicts.add(1, { ...found, ...(event.tool && { 'gen_ai.tool.name': event.tool }) });
    if (event.tool === undefined) return;
    end(keyOf(event));
    if (open.size >= MAX_OPEN_SPANS) end(open.keys().next().value as string);
    const tried = observed?.map((finding) => finding.rule);
    open.set(keyOf(event), start(event).setAttributes({ ...found, 'hookwall.observed': tried }));
  }

  function ended(event: EventOf<'result'>): void {
    const { tool, outcome, redacted, approval } = event;
    calls.add(1, { 'gen_ai.tool.name': tool, 'hookwall.outcome': outcome });
    if (redacted.length > 0) redactions.add(redacted.length, { 'gen_ai.tool.name': tool });
    const span = open.get(keyOf(event)) ?? start(event);
    open.delete(keyOf(event));
    span.setAttributes({
      'hookwall.outcome': outcome,
      'hookwall.redacted': redacted,
      'hookwall.approval': approval?.outcome,
      'hookwall.approver': approval?.by,
    });
    if (outcome !== 'success' && outcome !== 'deferred') {
      span.setAttribute('error.type', outcome).setStatus({ code: SpanStatusCode.ERROR });
    }
    span.end();
  }

  return (event) => {
    if (event.type === 'verdict') judged(event);
    else if (event.type === 'result') ended(event);
    else if (event.type === 'error') errors.add(1);
  };
}
