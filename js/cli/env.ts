// `hookwall env`: what dotenv files set, lack and get wrong, without a value.
import { relative, resolve } from 'node:path';
import { printable } from '../describe.js';
import { native } from '../native.js';
import { type Command, command } from './command.js';
import { paint, print } from './terminal.js';

const HELP = `Usage: hookwall env [PATH...]

Lists the names in dotenv files, which of them are empty, which only the template has, and
the lines that a loader would misread. It shows no value. PATH is a file or a folder; by
default this folder.

  --json   Print the same as JSON

Exit code: 0 if nothing is missing or misread, 1 if something is, 2 on an error.
`;

interface Overview {
  path: string;
  exists: boolean;
  template: string | null;
  variables: { name: string; line: number; state: keyof typeof STATES }[];
  missing: string[];
  problems: { line: number | null; name: string | null; problem: string }[];
}

const STATES = { plain: 'set', secret: 'set, secret', empty: 'empty', 'stand-in': 'only a stand-in' };

function describe({ path, exists, template, variables, missing, problems }: Overview): string[] {
  const rows = [
    ...variables.map(({ name, state }) => [name, STATES[state]] as const),
    ...missing.map((name) => [name, paint('deny', `missing, though in ${printable(template ?? '')}`)] as const),
  ];
  const width = rows.reduce((widest, [name]) => Math.max(widest, name.length), 0);
  const misread = problems.map(({ line, name, problem }) => {
    const place = line === null ? 'The file' : `Line ${line}${name ? ` (${name})` : ''}`;
    return paint('ask', `  ${place} ${problem}`);
  });
  const note = exists ? (variables.length > 0 ? '' : ' sets nothing') : ' does not exist';
  return [
    `${paint('bold', printable(relative('.', path)))}${note}`,
    ...rows.map(([name, state]) => `  ${printable(name).padEnd(width)}  ${state}`),
    ...misread,
  ];
}

export const run: Command = command(HELP, [], async ({ operands, options }) => {
  const paths = operands.length > 0 ? operands : ['.'];
  const files = paths.flatMap((path) => native.describeDotenv(resolve(path)) as Overview[]);
  print(options.json, files, () => files.flatMap((file, index) => [...(index > 0 ? [''] : []), ...describe(file)]));
  return files.some(({ exists, missing, problems }) => !exists || missing.length + problems.length > 0) ? 1 : 0;
});
