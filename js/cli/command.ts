// What all commands share: their options, their help and their way to fail.
import { parseArgs } from 'node:util';
import { write } from '../stdio.js';

/** Takes the words after its name, and returns the exit code. */
export type Command = (words: string[]) => Promise<number>;

/** It is also the code with which a command hook blocks. */
export const EXIT_ERROR = 2;

export class UsageError extends Error {
  readonly help: string;

  constructor(message: string, help: string) {
    super(message);
    this.help = help;
  }
}

export interface Invocation<Option extends string, Switch extends string = never> {
  operands: string[];
  options: { json?: boolean; policy?: string } & { [Name in Option]?: string } & { [Name in Switch]?: boolean };
}

/** A command whose own options, each with a value, are `names`; `switches` have none. */
export function command<Option extends string = never, Switch extends string = never>(
  help: string,
  names: Option[],
  act: (invocation: Invocation<Option, Switch>) => Promise<number>,
  switches: Switch[] = [],
): Command {
  const options = {
    ...Object.fromEntries(['policy', ...names].map((name) => [name, { type: 'string' } as const])),
    ...Object.fromEntries(switches.map((name) => [name, { type: 'boolean' } as const])),
    json: { type: 'boolean' },
    help: { type: 'boolean', short: 'h' },
  } as const;
  return async (args) => {
    let parsed: { values: Record<string, unknown>; positionals: string[] };
    try {
      parsed = parseArgs({ args, options, allowPositionals: true });
    } catch (error) {
      throw new UsageError((error as Error).message, help);
    }
    if (!parsed.values.help) return act({ operands: parsed.positionals, options: parsed.values as never });
    write(1, help);
    return 0;
  };
}
