// `hookwall replay`: past calls through a policy, to see what it would stop before it is turned on.
import { statSync } from 'node:fs';
import type { Decision, Policy, Verdict } from '../../index.js';
import { printable, section } from '../describe.js';
import { createGuard, type Guard } from '../guard.js';
import { policyAt } from '../policy.js';
import { type Command, command, UsageError } from './command.js';
import { callsIn, filesAt, linesOf, type PastCall } from './history.js';
import { Progress } from './progress.js';
import { count, describeCall, paint, print } from './terminal.js';

const HELP = `Usage: hookwall replay PATH...

Judges the tool calls in transcripts or audit logs, and shows what would have been stopped, by rule.
A folder stands for the .jsonl files under it, such as ~/.claude/projects. Nothing is run, logged or counted.

  --policy FILE   The policy. By default the built-in one
  --root FOLDER   The project. By default the policy's, else the folder of each session's first call
  --examples N    How many calls to show for each rule. By default 3
  --json          Print the report as JSON

Exit code: 0 if every call passes, 1 if any is stopped, 2 on an error or if there are no calls.
`;

/** Each root has an index of its secrets, so only this many are kept. */
const MAX_GUARDS = 16;
const MAX_CALL_CHARACTERS = 200;

interface Group {
  rule: string;
  decision: Decision;
  calls: number;
  examples: { file: string; line: number; call: string; reason: string }[];
}

interface Report extends Record<Decision, number> {
  files: number;
  calls: number;
  /** Calls whose command the log had shortened. */
  partial: number;
  unreadableLines: number;
  rules: Group[];
  /** What the audit logs say was decided at the time; absent if there were none. */
  logged?: Record<Decision, number> & { differ: number; rules: Record<string, number> };
}

/** Gives each call the guard of its session's root and its user's role. */
function guardChooser(policy: Policy): (call: PastCall) => Guard {
  const base = createGuard(policy);
  const roots = new Map<string | undefined, string | undefined>();
  const guards = new Map<string, Guard>();
  return ({ session, cwd, role }) => {
    if (!roots.has(session)) roots.set(session, cwd);
    const isKnownRole = role !== undefined && Object.hasOwn(policy.roles ?? {}, role);
    const user = { id: 'replay', root: policy.root ?? roots.get(session), ...(isKnownRole && { role }) };
    const key = JSON.stringify(user);
    const guard = guards.get(key) ?? base.as(user);
    if (guards.size >= MAX_GUARDS && !guards.has(key)) guards.clear();
    guards.set(key, guard);
    return guard;
  };
}

function groupOf(report: Report, { rule = '', decision }: Verdict): Group {
  const known = report.rules.find((group) => group.rule === rule && group.decision === decision);
  const group = known ?? { rule, decision, calls: 0, examples: [] };
  if (!known) report.rules.push(group);
  return group;
}

interface Seen {
  decision: Decision;
  /** Whether what a log says of the call is in the report. */
  isCounted: boolean;
}

function countLogged(report: Report, { logged }: PastCall, now: Seen): void {
  if (!logged || now.isCounted) return;
  now.isCounted = true;
  report.logged ??= { pass: 0, ask: 0, deny: 0, differ: 0, rules: {} };
  const { decision, rule } = logged;
  report.logged[decision]++;
  if (decision !== now.decision) report.logged.differ++;
  if (rule && decision !== 'pass') report.logged.rules[rule] = (report.logged.rules[rule] ?? 0) + 1;
}

function describeLogged({ pass, ask, deny, differ, rules }: NonNullable<Report['logged']>): string[] {
  const byRule = Object.entries(rules).map(([rule, calls]) => `${printable(rule)}: ${count(calls, 'call')}`);
  const change =
    differ > 0 ? [`${count(differ, 'call')} judged otherwise now: the policy, the disk or the session differs`] : [];
  return section(`As logged at the time: ${pass} pass, ${ask} ask, ${deny} deny`, [
    ...byRule,
    ...change,
    ...(byRule.length + differ ? [] : ['nothing was stopped']),
  ]);
}

/** A transcript holds calls as they were made. Cutting comes second, since half a secret is not recognised. */
async function safeToShow({ tool, input }: PastCall, guard: Guard): Promise<string> {
  const text = await guard.redact(describeCall(tool, input));
  return text.length > MAX_CALL_CHARACTERS ? `${text.slice(0, MAX_CALL_CHARACTERS)}…` : text;
}

async function replay(files: string[], policy: Policy, examples: number, progress: Progress): Promise<Report> {
  const report: Report = {
    files: files.length,
    calls: 0,
    pass: 0,
    ask: 0,
    deny: 0,
    partial: 0,
    unreadableLines: 0,
    rules: [],
  };
  const guardFor = guardChooser(policy);
  const seen = new Map<string, Seen>();
  const totalBytes = files.reduce((sum, file) => sum + statSync(file).size, 0);
  let bytes = 0;

  async function judge(call: PastCall, file: string, line: number): Promise<void> {
    // A call is in both the transcript and the log of its session.
    const key = `${call.session} ${call.id}`;
    const earlier = call.id ? seen.get(key) : undefined;
    if (earlier) return countLogged(report, call, earlier);
    const guard = guardFor(call);
    const verdict = await guard.check(call.tool, call.input, { cwd: call.cwd });
    const now = { decision: verdict.decision, isCounted: false };
    seen.set(key, now);
    countLogged(report, call, now);
    report.calls++;
    report[verdict.decision]++;
    if (call.isPartial) report.partial++;
    if (verdict.decision === 'pass') return;
    const group = groupOf(report, verdict);
    if (group.calls++ >= examples) return;
    group.examples.push({ file, line, call: await safeToShow(call, guard), reason: verdict.reason ?? '' });
  }

  for (const file of files) {
    let line = 0;
    for await (const text of linesOf(file)) {
      line++;
      bytes += Buffer.byteLength(text) + 1;
      const calls = callsIn(text);
      if (!calls) report.unreadableLines++;
      for (const call of calls ?? []) await judge(call, file, line);
      progress.show(() => `${Math.min(100, Math.floor((100 * bytes) / totalBytes))}%, ${count(report.calls, 'call')}`);
    }
  }
  report.rules.sort((a, b) => b.calls - a.calls || a.rule.localeCompare(b.rule));
  return report;
}

function describeGroup({ rule, decision, calls, examples }: Group): string[] {
  const heading = `${paint(decision, decision)} ${paint('bold', printable(rule))}: ${count(calls, 'call')}`;
  const shown = examples.flatMap(({ file, line, call }) => [
    printable(call),
    paint('dim', `  ${printable(file)}:${line}`),
  ]);
  return section(heading, calls > examples.length ? [...shown, `and ${calls - examples.length} more`] : shown);
}

function describeReport({ files, calls, pass, ask, deny, partial, unreadableLines, rules, logged }: Report): string[] {
  return [
    `${count(calls, 'call')} in ${count(files, 'file')}: ${pass} pass, ${ask} ask, ${deny} deny`,
    ...(partial > 0 ? [`${count(partial, 'command')} judged without the text that the log left out`] : []),
    ...(unreadableLines > 0 ? [`${count(unreadableLines, 'unreadable line')} skipped`] : []),
    ...rules.flatMap(describeGroup),
    ...(logged ? describeLogged(logged) : []),
  ];
}

export const run: Command = command(HELP, ['root', 'examples'], async ({ operands, options }) => {
  const { examples = '3' } = options;
  if (operands.length === 0) throw new UsageError('give a transcript, an audit log or a folder of them', HELP);
  if (!/^\d+$/.test(examples)) throw new UsageError(`--examples takes a whole number, not \`${examples}\``, HELP);
  const policy = policyAt(options.policy);
  const progress = new Progress();
  const rooted = { ...policy, root: options.root ?? policy.root };
  const report = await replay(operands.flatMap(filesAt), rooted, Number(examples), progress).finally(() =>
    progress.end(),
  );
  // Otherwise the wrong file would look like a clean history.
  if (report.calls === 0) throw new Error(`no tool calls were found in ${count(report.files, 'file')}`);
  print(options.json, report, () => describeReport(report));
  return report.pass === report.calls ? 0 : 1;
});
