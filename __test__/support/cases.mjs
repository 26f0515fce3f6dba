import { readFileSync } from 'node:fs';

const read = (name) =>
  readFileSync(new URL(`../cases/${name}`, import.meta.url), 'utf8')
    .trim()
    .split('\n');

export const jsonCases = (name) => read(name).map((line) => JSON.parse(line));

/** `[expected, command]` pairs, where `expected` is a rule's id or `pass`. */
export function textCases(name) {
  let expected;
  return read(name).flatMap((line) => {
    const heading = line.match(/^\[([\w.-]+)\]$/);
    expected = heading?.[1] ?? expected;
    return heading || !line ? [] : [[expected, line.replaceAll('↵', '\n')]];
  });
}

export const placed = (value, { root, home }) =>
  JSON.parse(JSON.stringify(value).replaceAll('@PROJECT@', root).replaceAll('@HOME@', home));
