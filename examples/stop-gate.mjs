// An agent that may stop only once the tests pass and its report exists. The model is a script, so no API key is needed.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { protect } from 'hookwall';
import { runScriptedAgent } from 'hookwall/testing';

const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'hookwall-stop-')));
process.on('exit', () => rmSync(cwd, { recursive: true }));
writeFileSync(join(cwd, 'add.cjs'), 'module.exports = (a, b) => a - b;\n');
writeFileSync(join(cwd, 'test.cjs'), "if (require('./add.cjs')(2, 2) !== 4) throw '2 + 2 should be 4';\n");

let stop;
const policy = {
  stop: { files: ['REPORT.md'], run: ['node', 'test.cjs'], maxBlocks: 3 },
  onEvent: (event) => {
    if (event.type === 'stop') stop = event;
  },
};

/** A turn in which the model, having been sent back, runs a command. */
const sentBackTo = (command) => (request) => {
  const complaints = JSON.stringify(request.messages).match(/(?<=\[hookwall stop\]\. ).*?\.(?=\\n|")/g);
  console.log(`Gate:  ${complaints.at(-1)}\nAgent: ${command}`);
  return { name: 'Bash', input: { command } };
};

const run = await runScriptedAgent(query, {
  cwd,
  options: { allowedTools: ['Bash'] },
  protect: (options) => protect(options, policy),
  steps: [
    'Done.',
    sentBackTo('echo Fixed addition > REPORT.md'),
    'Done now.',
    sentBackTo("echo 'module.exports = (a, b) => a + b;' > add.cjs"),
    'Really done.',
  ],
});
assert.ifError(run.error);
console.log(`Gate:  ${stop.gate}, after ${stop.summary.calls} calls`);

// Had the agent used up its tries, this would be 'gave-up'.
assert.equal(stop.gate, 'passed');
assert.match(readFileSync(join(cwd, 'add.cjs'), 'utf8'), /a \+ b/);
