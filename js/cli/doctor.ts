// `hookwall doctor`: whether the hooks really run, and what they leave open.
import { printable } from '../describe.js';
import { policyIn } from '../harness/serve.js';
import { messageOf } from '../native.js';
import { compile, policyAt } from '../policy.js';
import { type Findings, launcherText, type Registration, Scope, textOf } from '../setup/scope.js';
import { tryOut } from '../setup/trials.js';
import { type Command, command } from './command.js';
import { count, paint, print } from './terminal.js';

const HELP = `Usage: hookwall doctor [NAME...]

Checks, for this project, that each harness has the hooks, trusts them and has not switched them
off, and runs each hook on a made-up event. It also lists the secret files, and what each harness
cannot cover. By default it checks the harnesses that are set up or found.

  --json   Print the same as JSON

Exit code: 0 if all is well, 1 on a fault, 2 on an error.
`;

interface Checkup extends Findings {
  name: string;
  title: string;
  /** The files that register the hooks. */
  files: string[];
  gaps: string[];
}

/** A checkout may have changed the ends of its lines. */
const holds = (file: string, text: string | undefined): boolean => textOf(file)?.replaceAll('\r\n', '\n') === text;

function checkFiles(scope: Scope, harness: Registration): Findings {
  const init = `hookwall init ${harness.name}${scope.isUser ? ' --user' : ''}`;
  const faults: string[] = [];
  const notes: string[] = [];
  if (harness.isPlugin && !holds(harness.file, scope.registration(harness, false))) {
    faults.push(`${scope.show(harness.file)} has been changed. Run \`${init}\`.`);
  }
  if (!holds(scope.launcher, launcherText()))
    notes.push(`${scope.show(scope.launcher)} is not this version's. Run \`${init}\`.`);
  if (!Object.entries(scope.gate(harness)).every(([file, text]) => holds(file, text))) {
    notes.push(
      `Its plugin is missing or old, so a secret in a failed command's output ends the turn. Run \`${init}\`.`,
    );
  }
  return { faults, notes };
}

async function examine(places: [Scope, Registration][]): Promise<Checkup> {
  const [[, { name, title, gaps }]] = places as [[Scope, Registration]];
  const registered = places.filter(([, harness]) => harness.isRegistered);
  const all: Partial<Findings>[] = places.map(([, { faults }]) => ({ faults }));
  if (registered.length === 0) all.push({ faults: [`It is not guarded. Run \`hookwall init ${name}\`.`] });
  for (const [scope, harness] of registered) {
    all.push(checkFiles(scope, harness), await tryOut(scope, harness));
  }
  const gathered = (kind: keyof Findings) => [...new Set(all.flatMap((findings) => findings[kind] ?? []))];
  const files = registered.map(([scope, { file }]) => scope.show(file));
  return { name, title, files, faults: gathered('faults'), notes: gathered('notes'), gaps };
}

function describe({ title, files, faults, notes, gaps }: Checkup): string[] {
  return [
    `${faults.length > 0 ? paint('deny', 'FAULT') : paint('pass', 'ok   ')} ${paint('bold', title)}  ${printable(files.join(', '))}`.trimEnd(),
    ...[...faults, ...notes].map((line) => `      ${printable(line)}`),
    ...(files.length > 0 ? gaps : []).map((gap) => paint('dim', `      gap: ${gap}`)),
  ];
}

export const run: Command = command(HELP, [], async ({ operands, options }) => {
  const [project, user] = [new Scope(false), new Scope(true)];
  const surveys = (project.isUser ? [user] : [project, user]).map((scope) =>
    scope.survey(operands).map((harness): [Scope, Registration] => [scope, harness]),
  );
  const harnesses: Checkup[] = [];
  for (const index of surveys[0]?.keys() ?? []) {
    const places = surveys.flatMap((survey) => survey.slice(index, index + 1));
    if (operands.length > 0 || places.some(([, each]) => each.isRegistered || each.isFound))
      harnesses.push(await examine(places));
  }
  const faults = harnesses.length === 0 ? ['No harness was found. Run `hookwall init NAME`.'] : [];
  let secretFiles: { path: string; isIgnored: boolean | null }[] = [];
  try {
    const policy = options.policy ? policyAt(options.policy) : policyIn(project);
    secretFiles = compile({ ...policy, root: policy.root ?? project.root }, null).secretFiles();
  } catch (error) {
    faults.push(messageOf(error).replace(/^hookwall: /, ''));
  }
  const ok = faults.length === 0 && harnesses.every((harness) => harness.faults.length === 0);
  print(options.json, { ok, faults, harnesses, secretFiles }, () => [
    ...faults.map((fault) => `${paint('deny', 'FAULT')} ${printable(fault)}`),
    ...harnesses.flatMap(describe),
    '',
    count(secretFiles.length, 'secret file'),
    ...secretFiles.map(
      ({ path, isIgnored }) =>
        `  ${printable(path)}${isIgnored === false ? paint('ask', '  git does not ignore it') : ''}`,
    ),
  ]);
  return ok ? 0 : 1;
});
