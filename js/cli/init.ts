// `hookwall init`: registers the hooks with each harness, or takes them out again.
import {
  chmodSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { printable } from '../describe.js';
import { policyFileOf, spareFolder } from '../harness/serve.js';
import { launcherText, type Registration, Scope, textOf } from '../setup/scope.js';
import { keepSpare } from '../setup/spare.js';
import { type Command, command, UsageError } from './command.js';
import { paint, print } from './terminal.js';

const HELP = `Usage: hookwall init [NAME...] [--user] [--remove]

Sets hookwall up for this project in the named harnesses, or in those that it finds:
claude, codex, gemini, copilot, opencode, cursor. It keeps your other settings, and is safe to repeat.

  --user     For all your projects, in your home folder
  --remove   Take it out again. The policy file stays
  --json     Print the changes as JSON

Exit code: 0 when done, 2 on an error.
`;

/** What each file is to hold, by its path; nothing if it is to go. */
type Plan = Map<string, string | undefined>;

function firstPolicy(scope: Scope): string {
  const schema = join(scope.folder, 'node_modules/hookwall/policy.schema.json');
  const hint =
    !scope.isUser && existsSync(schema) ? { $schema: `./${relative(scope.folder, schema).replaceAll('\\', '/')}` } : {};
  return `${JSON.stringify(hint, null, 2)}\n`;
}

/** The launcher comes first and goes last, so that no hook is ever without it. */
function planFor(scope: Scope, chosen: Registration[], removes: boolean): Plan {
  const plan: Plan = new Map();
  if (!removes) plan.set(scope.launcher, launcherText());
  if (!removes && !existsSync(policyFileOf(scope))) plan.set(policyFileOf(scope), firstPolicy(scope));
  for (const harness of chosen) {
    plan.set(harness.file, scope.registration(harness, removes));
    for (const [file, text] of Object.entries(scope.gate(harness))) plan.set(file, removes ? undefined : text);
  }
  const stays = ({ isRegistered, file }: Registration) => isRegistered && !plan.has(file);
  if (removes && !scope.survey([]).some(stays)) plan.set(scope.launcher, undefined);
  return plan;
}

/** In one step, through a link if it is one, and with the mode that it had. */
function save(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  const [real, old] = [existsSync(file) ? realpathSync(file) : file, statSync(file, { throwIfNoEntry: false })];
  const draft = `${real}.${process.pid}.tmp`;
  writeFileSync(draft, text, { mode: old?.mode });
  if (old) chmodSync(draft, old.mode);
  renameSync(draft, real);
}

function discard(file: string, scope: Scope): void {
  rmSync(file);
  try {
    for (let folder = dirname(file); folder !== scope.folder; folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // The first folder that holds something else ends it.
  }
}

function carryOut(plan: Plan, scope: Scope): { file: string; change: string }[] {
  return [...plan].flatMap(([file, text]) => {
    const old = textOf(file);
    if (text === old) return [];
    if (text === undefined) discard(file, scope);
    else save(file, text);
    return [{ file, change: text === undefined ? 'removed' : old === undefined ? 'created' : 'updated' }];
  });
}

export const run: Command = command(
  HELP,
  [],
  async ({ operands, options }) => {
    if (options.policy) throw new UsageError('the policy is hookwall.json, so init takes no --policy', HELP);
    const [scope, removes] = [new Scope(!!options.user), !!options.remove];
    const chosen = scope
      .survey(operands)
      .filter((each) => operands.length > 0 || each.isRegistered || (removes ? each.hasGate : each.isFound));
    if (chosen.length === 0) throw new UsageError('no harness was found here; name one', HELP);
    const plan = planFor(scope, chosen, removes);
    if (!removes) keepSpare(spareFolder());
    const changes = carryOut(plan, scope);
    const toDo = removes ? [] : chosen.flatMap(({ title, toDo }) => (toDo ? [`${title}: ${toDo}`] : []));
    const titles = chosen.map(({ title }) => title).join(', ');
    print(options.json, { harnesses: chosen.map(({ name }) => name), changes, toDo }, () => [
      ...changes.map(({ file, change }) => `${paint('dim', change)} ${printable(scope.show(file))}`),
      ...(changes.length === 0 ? ['Nothing needed changing.'] : []),
      ...(removes ? [] : ['', `Set up for ${titles}. Left to do:`]),
      ...toDo.map((step) => `  ${step}`),
      ...(removes ? [] : ['  Start each agent anew, and run `hookwall doctor` to check.']),
    ]);
    return 0;
  },
  ['user', 'remove'],
);
