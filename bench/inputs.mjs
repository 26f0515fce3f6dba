// Seeded inputs: tool calls and tool output.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { placed } from '../__test__/support/cases.mjs';
import { madeUp } from '../__test__/support/workspace.mjs';
import { bash } from './events.mjs';

const STEPS = [
  'git status --short',
  'git diff HEAD~1 -- FILE',
  'git log --oneline -20 | grep -i WORD',
  'git add FILE && git commit -m "Fix WORD"',
  'ls -la src tests',
  'cat FILE | head -50',
  "sed -n '1,80p' FILE",
  'grep -rn "WORD" src --include="*.ts"',
  'find . -name "*WORD*" -not -path "*/node_modules/*"',
  'npm test 2>&1 | tail -30',
  'npx tsc --noEmit',
  'mkdir -p build/WORD && cp FILE build/WORD/',
  'for file in src/*.ts; do wc -l "$file"; done',
  `python3 -c "import json; print(json.load(open('package.json'))['WORD'])"`,
  'gh pr view --json title,body | jq -r .WORD',
  "(cat > src/WORD.ts <<'EOF'\nexport const WORD = 1;\nEOF\n)",
  'rm -rf dist',
];
const FILES = ['src/index.ts', 'src/config.ts', 'README.md', 'tests/app.test.ts', 'package.json'];

const digest = (text) => createHash('sha256').update(text).digest();

/** Commands of one to three everyday steps. */
export function makeTraffic(count) {
  return Array.from({ length: count }, (_, call) => {
    const dice = digest(`call ${call}`);
    const step = (_, at) =>
      STEPS[dice[at + 2] % STEPS.length]
        .replaceAll('FILE', FILES[dice[1] % FILES.length])
        .replaceAll('WORD', `item${call}`);
    return bash(Array.from({ length: 1 + (dice[0] % 3) }, step).join(' && '));
  });
}

/** The file's shell calls, shuffled so that any start of the list is a fair sample. */
export function readTraffic(file, workspace) {
  const lines = readFileSync(file, 'utf8').split('\n');
  const calls = lines
    .filter(Boolean)
    .map((line, at) => ({ ...placed(JSON.parse(line), workspace), order: digest(`${at}`).readUInt32BE() }));
  return calls.filter(({ tool }) => tool === 'Bash').sort((a, b) => a.order - b.order);
}

/** For each kind of output, bytes to cut texts from. */
export function makeOutputs(modules) {
  const names = readdirSync(modules, { recursive: true }).filter((name) => /\.(md|ts|js)$/.test(name));
  const files = names.sort().map((name) => readFileSync(join(modules, name), 'utf8'));
  const isMinified = (text) => text.length > 500 * text.split('\n').length;
  // One wide character would make V8 store a whole text at two bytes a character.
  const ascii = (texts) => texts.join('\n').replace(/[^\n -~]/g, ' ');
  const lines = (line) => Array.from({ length: 10_000 }, (_, at) => line(at)).join('\n');
  const secret = (at) => [`token ghp_${madeUp(`${at}`, 36)}`, `DB_PASSWORD=${madeUp(`${at}`, 20)}`][at % 2];
  const texts = {
    'Code and prose': ascii(files.filter((text) => !isMinified(text))),
    Minified: ascii(files.filter(isMinified)).replaceAll('\n', ' '),
    'Non-ASCII': lines((at) => `${at} 処理が完了しました, проверка пройдена, résumé ✓ 🎉`),
    'A secret on every line': lines((at) => `step ${at}: ${secret(at)}`),
  };
  return Object.entries(texts).map(([kind, text]) => [kind, Buffer.from(text)]);
}

/** The `index`th text of this many bytes. `source` is repeated where it is too short. */
export function cut(source, bytes, index = 0) {
  const start = (index * 104_729) % source.length;
  const rotated = start + bytes <= source.length ? source.subarray(start) : source;
  return Buffer.alloc(bytes, rotated).toString();
}
