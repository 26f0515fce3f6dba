// JSON values as they cross to the addon and back. `src/node/packing.rs` has the format, and the reason for it.
import { setImmediate as nextTurn } from 'node:timers/promises';

/** A longer text is handed over by itself, which spares a copy of it. */
const MAX_INLINE_LENGTH = 8192;
/** So many values take a few milliseconds. After that the event loop has a turn. */
const STEP_VALUES = 20_000;
/** A value that holds itself ends at one of these. */
const MAX_DEPTH = 128;
const MAX_VALUES = 10_000_000;

const END = Symbol('end');

export class Packer {
  /** The texts that are not in the shape. */
  texts: string[] | undefined;
  /** What is left to pack, last first. */
  readonly #pending: unknown[];
  readonly #steps: string[] = [];
  #depth = 0;

  /** It packs `values` one after the other, and takes them out of their list. */
  constructor(values: unknown[]) {
    this.#pending = values.reverse();
    this.#step();
  }

  get isDone(): boolean {
    return this.#pending.length === 0;
  }

  get shape(): string {
    return this.#steps.join('\0');
  }

  async finish(): Promise<void> {
    while (!this.isDone) {
      if (this.#steps.length * STEP_VALUES > MAX_VALUES) throw new Error(`it holds more than ${MAX_VALUES} values`);
      await nextTurn();
      this.#step();
    }
  }

  #step(): void {
    const tokens: string[] = [];
    while (tokens.length < STEP_VALUES && this.#pending.length > 0) {
      const value = this.#pending.pop();
      if (typeof value !== 'string') {
        tokens.push(this.#tokenOf(value));
      } else if (value.length <= MAX_INLINE_LENGTH && !value.includes('\0')) {
        tokens.push('"', value);
      } else {
        tokens.push('*');
        this.texts ??= [];
        this.texts.push(value);
      }
    }
    this.#steps.push(tokens.join('\0'));
  }

  #tokenOf(value: unknown): string {
    if (value === undefined) return '';
    if (value === END) {
      this.#depth--;
      return ']';
    }
    if (typeof value === 'function' || typeof value === 'symbol') throw new Error(`a ${typeof value} is not JSON`);
    if (typeof value !== 'object' || value === null) return String(value);
    if (++this.#depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} deep`);
    this.#pending.push(END);
    if (Array.isArray(value)) {
      if (value.length > MAX_VALUES) throw new Error(`it holds more than ${MAX_VALUES} values`);
      for (let index = value.length - 1; index >= 0; index--) this.#pending.push(value[index]);
      return '[';
    }
    for (const key of Object.keys(value).reverse()) this.#pending.push(value[key as keyof object], key);
    return '{';
  }
}

/** A large answer: its texts, then its shape in steps that each end after a whole value or bracket. */
export type Packed = [string[], ...string[]];

export async function unpack([texts, ...steps]: Packed): Promise<unknown> {
  const outer: { items: unknown[]; isObject: boolean }[] = [];
  let [items, textsUsed]: [unknown[], number] = [[], 0];
  for (const step of steps) {
    await nextTurn();
    const tokens = step.split('\0').values();
    for (const token of tokens) {
      if (token === '[' || token === '{') {
        outer.push({ items, isObject: token === '{' });
        items = [];
      } else if (token === ']') {
        const { items: around = [], isObject } = outer.pop() ?? {};
        around.push(isObject ? objectOf(items) : items);
        items = around;
      } else {
        items.push(token === '"' ? tokens.next().value : token === '*' ? texts[textsUsed++] : JSON.parse(token));
      }
    }
  }
  return items[0];
}

function objectOf(keysAndValues: unknown[]): object {
  const entries: unknown[][] = [];
  for (let at = 0; at < keysAndValues.length; at += 2) entries.push(keysAndValues.slice(at, at + 2));
  return Object.fromEntries(entries);
}
