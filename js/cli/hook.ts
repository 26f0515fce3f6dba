// `hookwall hook`: one event in, one answer out. The engine is loaded late, so that its absence blocks as well.
import { parseArgs } from 'node:util';
import { exchange } from '../harness/exchange.js';
import { write } from '../stdio.js';
import type { Command } from './command.js';

const HELP = `Usage: hookwall hook [HARNESS [EVENT]] [--policy FILE]

Reads one hook event on stdin and prints the answer. \`hookwall init\` sets this up for you.
HARNESS is claude, codex, gemini, copilot or cursor; without it the event's form decides.
EVENT is needed only for Copilot, whose events do not name themselves.

  --policy FILE   The policy. By default hookwall.json at the project's top, else the built-in one
  --json          Changes nothing: the answer is always JSON

Exit code: 0 with an answer, 2 (which blocks) on a failure.
`;

const options = { policy: { type: 'string' }, json: { type: 'boolean' } } as const;

export const run: Command = async (args) => {
  if (args.includes('--help') || args.includes('-h')) {
    write(1, HELP);
    return 0;
  }
  // A wrong option is refused only once the event is read, since how to block depends on that.
  const [harness, given, extra] = parseArgs({ args, options, strict: false }).positionals;
  return exchange(given, async (name, event) => {
    const { policy } = parseArgs({ args, options, allowPositionals: true }).values;
    if (extra !== undefined) throw new Error(`unexpected \`${extra}\``);
    const { answer } = require('../harness/serve.js') as typeof import('../harness/serve.js');
    return answer({ harness, name, event, policyFile: policy });
  });
};
