import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cliIn } from './support/cli.mjs';
import { freshWorkspace } from './support/sessions.mjs';
import { madeUp } from './support/workspace.mjs';

const key = madeUp('listed');

function inFolder(files) {
  const workspace = freshWorkspace(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`app/${name}`, text])),
  );
  return { workspace, hookwall: cliIn(workspace) };
}

test('it lists what is set, empty and missing, and no value', () => {
  const { hookwall } = inFolder({
    '.env': `PORT=4711\nAPI_KEY=${key}\nDB_PASSWORD=change-me\nSENTRY_DSN=\n`,
    '.env.example': 'PORT=3000\nDB_PASSWORD=change-me\nQUEUE_URL=\n',
  });
  expect(hookwall(['env', 'app'])).toMatchObject({
    status: 1,
    stdout: [
      'app/.env',
      '  PORT         set',
      '  API_KEY      set, secret',
      '  DB_PASSWORD  only a stand-in',
      '  SENTRY_DSN   empty',
      '  QUEUE_URL    missing, though in .env.example\n',
    ].join('\n'),
  });
});

test('by default it takes each dotenv file of the folder', () => {
  const { status, json } = cliIn(freshWorkspace())(['env', '--json']);
  expect(json().map(({ path }) => path.split('/').at(-1))).toEqual(['.env', '.env.local', '.env.production']);
  expect(status).toBe(0);
});

test.each([
  ['A=1\nA=2\n', 1, 'set again'],
  ['A=1\nB = 2\n', 2, 'blank beside'],
  ['A: 1\n', 1, 'colon'],
  ['A=x#y\n', 1, '# outside quotes'],
  ['A="pa$sword"\n', 1, '$ outside single quotes'],
  ['A="open\nB="closed"\n', 1, 'not closed'],
  ['A=“curly”\n', 1, 'typographic'],
  ['A=two words\n', 1, 'needs quotes'],
  ['MY-NAME=1\n', 1, 'no name'],
  [`A=1\n${key}\n`, 2, 'no NAME=value'],
  [`A=1\n${key}=\n`, 2, 'no NAME=value'],
  ['A=1\r\n', null, 'CRLF'],
  ['\ufeffA=1\n', null, 'byte order mark'],
])('%j would be misread', (text, line, words) => {
  const { status, stdout, json } = inFolder({ '.env': text }).hookwall(['env', '--json', 'app/.env']);
  expect(json()[0].problems).toMatchObject([{ line, problem: expect.stringContaining(words) }]);
  expect([status, stdout.includes(key)]).toEqual([1, false]);
});

test('what every loader reads alike is not reported', () => {
  const text = `# Note\n\nexport A=1 # why\nB='x # $y'\nC="one\ntwo"\nD=\${A}/x\nE=\nF=$HOME/x\n`;
  expect(inFolder({ '.env': text }).hookwall(['env', 'app']).status).toBe(0);
});

test('a file in UTF-16 is listed, and said to be so', () => {
  const { workspace, hookwall } = inFolder({ '.env': '' });
  writeFileSync(workspace.path('app/.env'), `\ufeffAPI_KEY=${key}\n`, 'utf16le');
  expect(hookwall(['env', 'app']).stdout).toMatch(/API_KEY +set, secret\n.*UTF-16/);
});

test('a template without its file is a missing file', () => {
  const { status, stdout } = inFolder({ '.env.example': 'PORT=\n' }).hookwall(['env', 'app']);
  expect([status, stdout]).toEqual([1, 'app/.env does not exist\n  PORT  missing, though in .env.example\n']);
});

test.each([
  ['docs', 'no dotenv file in this folder'],
  ['certs/server.key', 'not named as a dotenv file'],
  ['nowhere', 'no such file'],
])('%s is an error', (path, words) => {
  const { status, stderr } = cliIn(freshWorkspace())(['env', path]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(words)]);
});
