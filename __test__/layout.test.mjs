// The shape of the Rust source: which way imports run, and who may know what.
import { readdirSync, readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { expect, test } from 'vitest';

const SRC = join(import.meta.dirname, '../src');
const sources = readdirSync(SRC, { recursive: true })
  .filter((path) => path.endsWith('.rs') && !/(tests|fixtures)(\.rs$|[\\/])/.test(path))
  .map((path) => {
    const [shipped] = readFileSync(join(SRC, path), 'utf8').split(/^#\[cfg\(test\)\]\nmod \w+ \{/m);
    return { path: path.replaceAll(sep, '/'), code: shipped.replace(/^\s*\/\/.*$/gm, '') };
  });
const found = (pattern, among = sources) =>
  among.flatMap(({ path, code }) =>
    [...code.matchAll(pattern)].map(([whole, name]) => ({ path, name: name ?? whole })),
  );
const filesByName = (matches) =>
  matches.reduce((all, { path, name }) => all.set(name, new Set(all.get(name)).add(path)), new Map());

test('a module imports only from those above it in lib.rs', () => {
  const order = [...readFileSync(join(SRC, 'lib.rs'), 'utf8').matchAll(/mod (\w+);/g)].map(([, name]) => name);
  const isUpward = ({ path, name }) => order.indexOf(name) > order.indexOf(path.split('/')[0]);
  const grouped = found(/\bcrate::\{(.*?)\}/gs).flatMap(({ path, name }) =>
    name.match(/\w+/g).map((name) => ({ path, name })),
  );
  expect([...found(/\bcrate::(\w+)/g), ...grouped].filter(isUpward)).toEqual([]);
});

test('only a harness names its tools, events, variables and files', () => {
  // To these, Claude Code is one more program with a command line and a credential store.
  const knowsPrograms = /^(harness|node|programs\/tables|secrets\/names)\b/;
  const names =
    /"(?:Bash|Read|Write|Edit|MultiEdit|NotebookEdit|Grep|Glob|Agent|Skill|Monitor|WebFetch|ToolSearch)"|(?:Pre|Post)ToolUse|UserPromptSubmit|hookSpecificOutput|CLAUDE[_.]|\.claude\b|"mcp__/g;
  expect(
    found(
      names,
      sources.filter(({ path }) => !knowsPrograms.test(path)),
    ),
  ).toEqual([]);
});

test('no two types share a name', () => {
  const types = filesByName(found(/^\s*(?:pub(?:\(\w+\))? )?(?:struct|enum|trait) (\w+)/gm));
  expect([...types].filter(([, files]) => files.size > 1)).toEqual([]);
});

test('no type of the engine or of a harness has its methods in more than one file', () => {
  const boundary = sources.filter(({ path }) => /^(engine|harness)\//.test(path));
  const methods = filesByName(found(/^impl(?:<.*?>)? (\w+)(?:<.*?>)? \{/gm, boundary));
  expect([...methods].filter(([, files]) => files.size > 1)).toEqual([]);
});

test('no type has its methods, those of traits included, in more than three files', () => {
  const blocks = filesByName(found(/^impl(?:<.*?>)? (?:.* for )?(?:\w+::)*([A-Z]\w*)/gm));
  const own = new Set(found(/^\s*(?:pub(?:\(\w+\))? )?(?:struct|enum) (\w+)/gm).map(({ name }) => name));
  expect(blocks.get('Walker')).toContain('analyse/walker.rs');
  expect([...blocks].filter(([name, files]) => own.has(name) && files.size > 3)).toEqual([]);
});
