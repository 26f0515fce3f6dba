// `hookwall undo`: puts back what a call has overwritten, deleted or discarded.
import { isAbsolute, relative, resolve } from 'node:path';
import type { KeptCall, UndoResult } from '../../index.js';
import { printable } from '../describe.js';
import { createGuard } from '../guard.js';
import { policyAt } from '../policy.js';
import { type Command, command, UsageError } from './command.js';
import { paint, print } from './terminal.js';

const HELP = `Usage: hookwall undo [PATH...] [--call ID]
       hookwall undo --list

With no PATH, puts back all that the last call to lose something has lost in this project.
With paths, puts back the latest copy of each. It first keeps what it replaces, so a second
undo takes the first back.

  --list          Show what is kept, by call, the latest first
  --call ID       Use the copies of this call
  --tenant NAME   Use this tenant's store
  --policy FILE   Take the home folder and the limits from this policy
  --json          Print the calls or the result as JSON

Exit code: 0 if all is back, 1 if something is not or nothing was lost, 2 on an error.
`;

const SHOWN_PATHS = 12;

function short(path: string): string {
  const inside = isAbsolute(path) ? relative('.', path) : path;
  return printable(inside.startsWith('..') ? path : inside || '.');
}

function some(lines: string[]): string[] {
  const more = lines.length - SHOWN_PATHS;
  return more > 1 ? [...lines.slice(0, SHOWN_PATHS), `  and ${more.toLocaleString('en-US')} more`] : lines;
}

const title = ({ tool, command }: KeptCall): string => printable(`${tool} ${command}`.trim());

function describeCall(call: KeptCall): string[] {
  return [
    `${paint('dim', `${printable(call.id)} ${call.time}`)} ${paint('bold', title(call))}`,
    ...some([...call.refs, ...call.paths].map((path) => `  ${short(path)}`)),
  ];
}

function describeResult({ calls, restored, failed }: UndoResult): string[] {
  const isIdle = restored.length + failed.length === 0;
  return [
    ...calls.map((call) => `Undoing ${paint('bold', title(call))}`),
    ...some(restored.map((path) => `  ${paint('pass', 'restored')} ${short(path)}`)),
    ...failed.map(({ path, reason }) => `  ${paint('deny', 'not restored')} ${short(path)}: ${printable(reason)}`),
    ...(isIdle ? [calls.length > 0 ? '  All is already as it was.' : 'No call has lost anything here.'] : []),
  ];
}

export const run: Command = command(
  HELP,
  ['call', 'tenant'],
  async ({ operands, options: { call, tenant, list, json, policy: file } }) => {
    // Only the store is wanted: this is no session, to be logged or counted.
    const { home, env, undo, root = process.cwd() } = policyAt(file);
    const own = createGuard({ home, env, undo, root });
    const guard = tenant === undefined ? own : own.as({ id: tenant, tenant, root });
    if (list) {
      if (operands.length > 0 || call !== undefined) throw new UsageError('--list takes no path and no --call', HELP);
      const calls = await guard.kept();
      print(json, calls, () => (calls.length > 0 ? calls.flatMap(describeCall) : ['No copies are kept here.']));
      return 0;
    }
    if (operands.includes('')) throw new UsageError('a path is empty', HELP);
    const result = await guard.undo({ paths: operands.map((path) => resolve(path)), call });
    print(json, result, () => describeResult(result));
    return result.calls.length > 0 && result.failed.length === 0 ? 0 : 1;
  },
  ['list'],
);
