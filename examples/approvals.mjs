// Calls that need a person's approval. The model and the person are scripts, so no API key is needed.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { protect } from 'hookwall';
import { runScriptedAgent } from 'hookwall/testing';

const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'hookwall-approvals-')));
process.on('exit', () => rmSync(cwd, { recursive: true }));
for (const folder of ['drafts', 'src']) {
  mkdirSync(join(cwd, folder));
  writeFileSync(join(cwd, folder, 'work.txt'), 'work\n');
}

// In a real service, this posts the question to a chat and waits for a click.
/** @type {(boolean | 'session')[]} */
const answers = ['session', true, false];
/** @param {import('hookwall').Question} question */
async function onAsk({ input, rule }) {
  const answer = answers.shift();
  console.log(`May the agent run \`${input.command}\`? (${rule}) ${answer}`);
  return answer;
}

/** @type {import('hookwall').Policy} */
const policy = {
  rules: [{ id: 'changelog', path: 'CHANGELOG.md', access: 'write', decision: 'ask', reason: 'Customers read it.' }],
  approvals: { onAsk, timeoutMs: 60_000 },
};

// The second entry is not asked about, since the first was approved for the session.
const commands = ['echo Faster >> CHANGELOG.md', 'echo Smaller >> CHANGELOG.md', 'rm -r drafts', 'rm -r src'];
const run = await runScriptedAgent(query, {
  cwd,
  options: { allowedTools: ['Bash'] },
  protect: (options) => protect(options, policy),
  steps: commands.map((command) => ({ name: 'Bash', input: { command } })),
});
assert.ifError(run.error);
console.log(`\nThe model was told: ${run.results.at(-1).text}`);

assert.equal(readFileSync(join(cwd, 'CHANGELOG.md'), 'utf8'), 'Faster\nSmaller\n');
assert.deepEqual(readdirSync(cwd), ['CHANGELOG.md', 'src']);
assert.match(run.results.at(-1).text, /Approval was refused/);
