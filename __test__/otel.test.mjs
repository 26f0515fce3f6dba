// hookwall/otel on the real OpenTelemetry SDK.
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { createGuard } from 'hookwall';
import { telemetry } from 'hookwall/otel';
import { expect, test } from 'vitest';
import { bash } from './support/calls.mjs';
import { KEY, leaky } from './support/leaks.mjs';
import { runSession } from './support/sessions.mjs';

class Reader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}
}

test('each call is a span, and the counters add up', async () => {
  const [exporter, reader] = [new InMemorySpanExporter(), new Reader()];
  const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer('test');
  const meter = new MeterProvider({ readers: [reader] }).getMeter('test');
  const guard = createGuard({ onEvent: telemetry({ tracer, meter }) }).as({ id: 'ann' });
  const { messages } = await runSession(leaky(), guard, { steps: [bash('cat app.log'), bash('cat .env')] });

  const shared = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.conversation.id': messages[0].session_id,
    'user.id': 'ann',
  };
  const spans = exporter
    .getFinishedSpans()
    .map(({ name, attributes, status }) => ({ name, attributes, code: status.code }));
  expect(spans).toMatchObject([
    { name: 'execute_tool Bash', code: 0, attributes: { ...shared, 'hookwall.redacted': ['API_KEY'] } },
    { code: 2, attributes: { ...shared, 'hookwall.rule': 'secret.read', 'error.type': 'denied' } },
  ]);
  expect(JSON.stringify(spans)).not.toContain(KEY);

  const { metrics } = (await reader.collect()).resourceMetrics.scopeMetrics[0];
  const total = ({ descriptor, dataPoints }) => [
    descriptor.name,
    dataPoints.reduce((sum, { value }) => sum + value, 0),
  ];
  expect(Object.fromEntries(metrics.map(total))).toEqual({
    'hookwall.verdicts': 2,
    'hookwall.calls': 2,
    'hookwall.redactions': 1,
  });
});
