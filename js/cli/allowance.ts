// The narrowest addition to a policy that lets a call pass. Each guess is put to the engine, so what is shown works.
import { homedir } from 'node:os';
import { isAbsolute, relative } from 'node:path';
import type { Effect, Finding, Matcher, Policy, RuleOptions, Verdict } from '../../index.js';

export type Allowance = Pick<Policy, 'rules'>;
type Condition = Pick<RuleOptions, 'path' | 'host' | 'command' | 'tool' | 'input'>;

export interface Case {
  policy: Policy & { root: string };
  tool: string;
  input: Record<string, unknown>;
  judge: (policy: Policy) => Promise<Verdict>;
}

const MAX_ADDITIONS = 32;
const MAX_PAIRS = 48;
const MAX_GUESSES_OF_A_KIND = 12;

function below(folder: string, path: string): string | undefined {
  const rest = relative(folder, path).replaceAll('\\', '/');
  return /^\.\.(\/|$)/.test(rest) || isAbsolute(rest) ? undefined : rest;
}

/** Nothing for the root, home or a folder above them, since a glob would cover all that is inside. */
function asGlob(path: string, { root, home = homedir() }: Case['policy']): string | [] {
  if (below(path, root) !== undefined || below(path, home) !== undefined) return [];
  const [inRoot, inHome] = [below(root, path), below(home, path)];
  return (inRoot ? `./${inRoot}` : inHome ? `~/${inHome}` : path).replace(/[*?[\]{}]/g, '[$&]');
}

/** The command and no other operands. Nothing if a pattern would read one of its words otherwise. */
function asPattern(command: string[]): string | [] {
  return command.every((word) => /^[\w@%+=:,./~-]+$/.test(word)) ? [...command, '$'].join(' ') : [];
}

/** A regex for exactly this text. */
const exactly = (text: string): Matcher => ({ regex: `^${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$` });

function conditionsFor({ rule, reason }: Finding, effects: Effect[], { policy, tool, input }: Case): Condition[] {
  // What the reason names is tried first, since a long script has more effects than there are guesses.
  const isNamed = (text: string): number => Number(reason.includes(text.replace(/^[.~]?\//, '')));
  const guesses = (texts: string[]): string[] =>
    [...new Set(texts)].sort((a, b) => isNamed(b) - isNamed(a)).slice(0, MAX_GUESSES_OF_A_KIND);
  const paths = effects.flatMap((effect) => ('path' in effect ? asGlob(effect.resolved ?? effect.path, policy) : []));
  const hosts = /^(network|remote-code)\./.test(rule) ? effects.flatMap((one) => ('host' in one ? one.host : [])) : [];
  // A wrapper comes before what it runs, and exempting it would cover all that it may run.
  const commands = guesses(
    effects.flatMap((effect) => (effect.kind === 'run' ? asPattern(effect.command) : [])).reverse(),
  );
  const places = [...guesses(paths).map((path) => ({ path })), ...guesses(hosts).map((host) => ({ host }))];
  const texts = Object.entries(input).filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  return [
    // A path alone would cover every program, and all that is under a folder.
    ...commands.flatMap((command) => places.map((place) => ({ command, ...place }))).slice(0, MAX_PAIRS),
    ...commands.map((command) => ({ command })),
    ...(commands.length === 0 ? places : []),
    { tool, input: Object.fromEntries(texts.map(([name, text]) => [name, exactly(text)])) },
  ];
}

function merged<Base extends Allowance>(base: Base, { rules = [] }: Allowance): Base {
  return { ...base, rules: [...(base.rules ?? []), ...rules] };
}

function freeId(rule: string, policy: Policy): string {
  const stem = `allow-${rule.replaceAll('.', '-')}`;
  let id = stem;
  for (let number = 2; policy.rules?.some((taken) => taken.id === id); number++) id = `${stem}-${number}`;
  return id;
}

/** The first addition that removes the verdict's first finding, with the verdict that is left. */
async function lift(verdict: Verdict, at: Case): Promise<[Allowance, Verdict] | undefined> {
  const [finding] = verdict.findings;
  if (!finding) return undefined;
  const rule = { id: freeId(finding.rule, at.policy), exempt: finding.rule };
  const additions = conditionsFor(finding, verdict.effects, at).map((one) => ({ rules: [{ ...rule, ...one }] }));
  for (const addition of additions) {
    // A guess that the engine rejects is only a wrong guess.
    const left = await at.judge(merged(at.policy, addition)).catch(() => undefined);
    if (left?.findings.every(({ reason }) => reason !== finding.reason)) return [addition, left];
  }
  return undefined;
}

/** Nothing if no addition is found, as for a call that cannot be read. */
export async function allowanceFor(first: Verdict, at: Case): Promise<Allowance | undefined> {
  let allowance: Allowance = {};
  let verdict = first;
  for (let added = 0; added < MAX_ADDITIONS; added++) {
    const lifted = await lift(verdict, { ...at, policy: merged(at.policy, allowance) });
    if (!lifted) break;
    [allowance, verdict] = [merged(allowance, lifted[0]), lifted[1]];
    if (verdict.decision === 'pass') return allowance;
  }
  return undefined;
}
