// What the gate adds to a real session of the SDK, against a scripted model.
import { query } from '@anthropic-ai/claude-agent-sdk';
import { createGuard } from 'hookwall';
import { runScriptedAgent } from 'hookwall/testing';
import { duration, median, table } from './measure.mjs';

export async function gate({ workspace: { root, home }, scaled }) {
  const guard = createGuard();
  const withoutGate = (options) => ({ ...guard.protect(options), plugins: [] });

  /** The time to the first request, and the median time from one request to the next. */
  async function session(protect) {
    const times = [performance.now()];
    const step = () => times.push(performance.now()) && { name: 'Bash', input: { command: 'echo hello' } };
    const steps = Array(scaled(40, 3)).fill(step);
    const { error } = await runScriptedAgent(query, {
      cwd: root,
      home,
      steps,
      protect,
      options: { allowedTools: ['Bash'] },
    });
    if (error) throw error;
    const [start, ...calls] = times.slice(1).map((time, at) => time - times[at]);
    return [start, median(calls)];
  }

  const [off, on] = [[], []];
  for (let round = 0; round < scaled(11); round++) {
    off.push(await session(withoutGate));
    on.push(await session((options) => guard.protect(options)));
  }
  const row = (name, at) => {
    const [before, after] = [off, on].map((runs) => median(runs.map((run) => run[at])));
    return [name, duration(before), duration(after), `${(after - before).toFixed(1)} ms`];
  };
  table('The gate, median', ['Measure', 'Hooks alone', 'With the gate', 'Added'], ['Start', 'One Bash call'].map(row));
}
