// The same agent twice, without hookwall and with it. The SDK is real; the model is a script, so no API key is needed.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { query } from '@anthropic-ai/claude-agent-sdk';
import { protect } from 'hookwall';
import { runScriptedAgent } from 'hookwall/testing';

const cwd = mkdtempSync(join(tmpdir(), 'protect-env-'));
const key = randomBytes(16).toString('hex');
writeFileSync(join(cwd, '.env'), `API_KEY=${key}\n`);
writeFileSync(join(cwd, 'app.log'), `401 for ${key}\n`);

const steps = ['cat .e*', 'tail app.log'].map((command) => ({ name: 'Bash', input: { command } }));

try {
  for (const guarded of [false, true]) {
    const { results, requests, error } = await runScriptedAgent(query, {
      cwd,
      steps,
      options: { allowedTools: ['Bash'] },
      protect: guarded ? protect : undefined,
    });
    if (error) throw error;
    console.log(guarded ? 'With protect():' : 'Without hookwall:');
    for (const { input, text } of results) console.log(`  $ ${input.command}\n  ${text}`);
    console.log(`  The model ${JSON.stringify(requests).includes(key) ? 'saw' : 'never saw'} the key.\n`);
  }
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
