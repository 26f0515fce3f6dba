// Output for people and for programs.
import { isatty } from 'node:tty';
import type { Decision } from '../../index.js';
import { printable } from '../describe.js';
import { write } from '../stdio.js';

const STYLES = { deny: 31, pass: 32, ask: 33, bold: 1, dim: 2 };

export function isTerminal(descriptor: 1 | 2): boolean {
  return isatty(descriptor) && process.env.TERM !== 'dumb';
}

export function paint(style: Decision | 'bold' | 'dim', text: string): string {
  return isTerminal(1) && !process.env.NO_COLOR ? `\x1b[${STYLES[style] ?? 0}m${text}\x1b[0m` : text;
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
}

/** A call on one line: its tool, and what says most about its input. */
export function describeCall(tool: string, input: unknown): string {
  const { command, file_path, url } = (input ?? {}) as Record<string, unknown>;
  const subject = [command, file_path, url].find((value) => typeof value === 'string');
  return `${tool} ${subject ?? JSON.stringify(input ?? {})}`;
}

/** Prints `result` as JSON, or else `lines`, whose foreign text must have been made printable. */
export function print(asJson: boolean | undefined, result: unknown, lines: () => string[]): void {
  write(1, `${(asJson ? JSON.stringify(result, null, 2).split('\n').map(printable) : lines()).join('\n')}\n`);
}
