// `hookwall audit`: questions to an audit log.
import { resolve } from 'node:path';
import type { AuditRecord, AuditReport } from '../../index.js';
import { printable } from '../describe.js';
import { native } from '../native.js';
import { policyAt } from '../policy.js';
import { type Command, command, UsageError } from './command.js';
import { count, describeCall, paint, print } from './terminal.js';

const HELP = `Usage: hookwall audit verify FILE [--key-env NAME]
       hookwall audit touched PATH FILE

verify follows the log's hash chains and names the first fault.
touched lists the calls with an effect on PATH, inside it, or on a whole folder above it.

  --key-env NAME   The variable that holds the log's key
  --policy FILE    Take FILE and the key from this policy's "audit", where they are not given
  --json           Print the report or the records as JSON

Exit code: 0 if the log is intact or the path was touched, 1 if not, 2 on an error.
`;

const NOTES = {
  unclosed: 'chains without a closing record',
  resumed: 'chains that began in an earlier file',
  torn: 'lines that stop short',
  lost: 'records that their writer could not store',
};

function keyIn(variable: string): string {
  const key = process.env[variable];
  if (!key) throw new Error('the variable that --key-env names is not set');
  return key;
}

function verify(file: string, key: string | undefined, asJson: boolean | undefined): number {
  const report = native.verifyAudit(file, key) as AuditReport;
  const { fault, records, writers } = report;
  const chain = fault?.writer ? ` (writer ${fault.writer}, record ${fault.seq})` : '';
  const notes = (Object.keys(NOTES) as (keyof typeof NOTES)[]).filter((name) => report[name] > 0);
  print(asJson, report, () => [
    fault
      ? `${paint('deny', fault.problem)} ${printable(`at line ${fault.line}${chain}: ${fault.message}`)}`
      : `${paint('pass', 'intact')}: ${count(records, 'record')} from ${count(writers, 'writer')}`,
    ...notes.map((name) => `  ${name} ${report[name]}: ${NOTES[name]}`),
  ]);
  return fault ? 1 : 0;
}

function describeRecord({ time, verdict = 'pass', rule, enforced, outcome, tool = '', input }: AuditRecord): string {
  const notes = [rule, !enforced && 'only observed', outcome].filter(Boolean).join(', ');
  const rest = `${describeCall(tool, input)}${notes && `  (${notes})`}`;
  return `${paint('dim', printable(time))} ${paint(verdict, verdict.padEnd(4))} ${printable(rest)}`;
}

/** A call has one record from before it ran, and one with its outcome. */
function oneForEachCall(records: AuditRecord[]): AuditRecord[] {
  const calls = new Map<unknown, AuditRecord>();
  for (const record of records) {
    const key = record.toolUseId ? `${record.session} ${record.toolUseId}` : record;
    calls.set(key, { ...record, ...calls.get(key) });
  }
  return [...calls.values()];
}

function touched(path: string, file: string, asJson: boolean | undefined): number {
  const records = native.auditTouching(file, path) as AuditRecord[];
  print(asJson, records, () =>
    records.length > 0 ? oneForEachCall(records).map(describeRecord) : [`No call touched ${printable(path)}`],
  );
  return records.length > 0 ? 0 : 1;
}

export const run: Command = command(HELP, ['key-env'], async ({ operands: [question, ...operands], options }) => {
  if (question !== 'verify' && question !== 'touched') throw new UsageError('audit takes `verify` or `touched`', HELP);
  const { audit } = policyAt(options.policy);
  const path = question === 'touched' ? operands.shift() : undefined;
  const [file = audit?.file, ...rest] = operands;
  if (file === undefined || rest.length > 0 || (question === 'touched' && !path)) {
    throw new UsageError(`audit ${question} takes ${question === 'touched' ? 'a path and ' : ''}one log file`, HELP);
  }
  if (path) return touched(resolve(path), file, options.json);
  return verify(file, options['key-env'] === undefined ? audit?.key : keyIn(options['key-env']), options.json);
});
