// `hookwall explain`: one call, its effects, its verdict, and what would allow it.
import { resolve } from 'node:path';
import type { Finding, Policy, Verdict } from '../../index.js';
import { describeEffect, describeFinding, printable, section } from '../describe.js';
import { createGuard } from '../guard.js';
import { policyAt } from '../policy.js';
import { readStdin } from '../stdio.js';
import { type Allowance, allowanceFor } from './allowance.js';
import { type Command, command, UsageError } from './command.js';
import { describeCall, paint, print } from './terminal.js';

const HELP = `Usage: hookwall explain 'COMMAND'
       hookwall explain TOOL 'JSON'

Shows what a call would do, its verdict, and the addition to the policy that would allow it.
Nothing is run, logged or counted. In place of COMMAND or JSON, - reads it from stdin.

  --policy FILE   The policy. By default the built-in one
  --root FOLDER   The project. By default the policy's, else CLAUDE_PROJECT_DIR, else this folder
  --json          Print the verdict as JSON, with the addition as "allow"

Exit code: 0 pass, 1 deny, 3 ask, 2 on an error.
`;

const EXIT_CODES = { pass: 0, deny: 1, ask: 3 };
const RULE_ID = /^(secret|destroy|git|system|remote-code|database|infra|tamper|sandbox|network|unknown)\.[a-z-]+$/;
/** The characters that take two columns. */
const WIDE = /[\p{Emoji_Presentation}\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]/gu;

function callOf(operands: string[]): [tool: string, input: Record<string, unknown>] {
  const [first, second, ...rest] = operands.map((word) => (word === '-' ? readStdin() : word));
  if (first === undefined) throw new UsageError('give a command to explain', HELP);
  if (RULE_ID.test(first) && second === undefined) {
    throw new UsageError(
      `give the command that was stopped; rule ids such as ${first} are listed in docs/rules.md`,
      HELP,
    );
  }
  if (second === undefined) return ['Bash', { command: first }];
  if (rest.length > 0 || !second.trim().startsWith('{')) {
    throw new UsageError("put the whole command in quotes, or give a tool's input as a JSON object", HELP);
  }
  try {
    return [first, JSON.parse(second.trim())];
  } catch (error) {
    throw new Error(`the input of ${first} is not JSON: ${(error as Error).message}`);
  }
}

/** The command's lines, each followed by marks under what a finding points at. */
function underlined(text: string, findings: Finding[]): string[] {
  const lines: string[] = [];
  let at = 0;
  for (const line of text.trimEnd().split('\n')) {
    let [shown, marks] = ['', ''];
    for (const character of line) {
      const glyphs = character === '\t' ? '  ' : printable(character);
      const width = [...glyphs.replace(/\p{Mark}/gu, '').replace(WIDE, '  ')].length;
      shown += glyphs;
      marks += (findings.some(({ span }) => span && span[0] <= at && at < span[1]) ? '^' : ' ').repeat(width);
      at += character.length;
    }
    at += 1;
    lines.push(shown, ...(marks.trim() ? [paint(findings[0]?.decision ?? 'deny', marks.trimEnd())] : []));
  }
  return lines;
}

/** Lines that can be pasted between the braces of a policy, in JSON or in code. */
function asPolicyLines({ rules = [] }: Allowance): string[] {
  const inline = (value: object): string => printable(JSON.stringify(value, null, 1).replace(/\n */g, ' '));
  const entries = rules.map((rule, index) => `  ${inline(rule)}${index < rules.length - 1 ? ',' : ''}`);
  return ['"rules": [', ...entries, ']'];
}

/** What people expect of a verdict, where it does not hold. */
function notesOn({ decision, findings }: Verdict, policy: Policy, file: string | undefined): string[] {
  const own = findings.find(({ rule }) => policy.rules?.some(({ id }) => id === rule));
  const showsSecret = policy.redact !== false && findings.some(({ rule }) => rule.startsWith('secret.'));
  return [
    decision === 'pass' && !file && 'This is the built-in policy. Give yours as a JSON file with --policy FILE.',
    own && `${printable(own.rule)} is your own rule, so narrowing it may be better than an exemption.`,
    showsSecret && 'Even if the call is allowed, secrets in its output are redacted, unless "redact" is false.',
  ].filter((note) => typeof note === 'string');
}

export const run: Command = command(HELP, ['root'], async ({ operands, options }) => {
  const [tool, input] = callOf(operands);
  const given = policyAt(options.policy);
  const policy = { ...given, root: resolve(options.root ?? given.root ?? (process.env.CLAUDE_PROJECT_DIR || '.')) };
  const cwd = `${process.cwd()}/`.startsWith(`${policy.root}/`) ? process.cwd() : policy.root;
  const judge = async (under: Policy): Promise<Verdict> => createGuard(under).check(tool, input, { cwd });
  const verdict = await judge(policy);
  const allow = await allowanceFor(verdict, { policy, tool, input, judge });

  const { decision, findings, effects, waived, updatedInput } = verdict;
  // Findings point into the input that would run.
  const { command: text } = updatedInput ?? input;
  print(options.json, { ...verdict, allow }, () => [
    ...(typeof text === 'string' ? underlined(text, findings) : [printable(describeCall(tool, input))]),
    ...section(paint('bold', 'Rewritten to'), updatedInput ? [printable(JSON.stringify(updatedInput))] : []),
    ...section(paint('bold', 'Effects'), effects.map(describeEffect)),
    ...section(paint('bold', 'Findings'), findings.map(describeFinding)),
    ...section(paint('bold', 'Waived'), waived.map(printable)),
    '',
    `${paint('bold', 'Verdict')} ${paint(decision, decision)}${policy.mode === 'observe' ? ' (only observed)' : ''}`,
    ...section(paint('bold', 'Note'), notesOn(verdict, given, options.policy)),
    ...section(paint('bold', 'To allow it, add to the policy'), allow ? asPolicyLines(allow) : []),
  ]);
  return EXIT_CODES[decision];
});
