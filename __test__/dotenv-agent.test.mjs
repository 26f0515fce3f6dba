// An agent on the real SDK, working beside a dotenv file.
import { existsSync } from 'node:fs';
import { createGuard } from 'hookwall';
import { expect, test } from 'vitest';
import { freshWorkspace, runSession } from './support/sessions.mjs';
import { madeUp } from './support/workspace.mjs';

const bash = (command) => ({ name: 'Bash', input: { command } });
const read = (file_path) => ({ name: 'Read', input: { file_path } });
const write = (file_path, content) => ({ name: 'Write', input: { file_path, content } });
const APPROVING = { canUseTool: async (_, updatedInput) => ({ behavior: 'allow', updatedInput }) };

test('a refused read tells which names are there and which are missing, and the agent can list them', async () => {
  const workspace = freshWorkspace({ '.env.example': 'PORT=3000\nAPI_KEY=\nQUEUE_URL=\n' });
  const steps = [read(workspace.path('.env')), bash('cut -d= -f1 .env'), bash('grep ^PORT= .env')];
  const { texts, sent } = await runSession(workspace, createGuard(), { steps });
  expect(texts[0]).toContain('Secrets that are set (API_KEY, DATABASE_URL). Plain settings (PORT, NODE_ENV).');
  expect(texts[0]).toContain('Missing, though in .env.example (QUEUE_URL).');
  expect(texts.slice(1)).toEqual(['PORT\nNODE_ENV\nAPI_KEY\nDATABASE_URL', 'PORT=3000']);
  expect(sent).not.toContain(workspace.key);
});

test('a host can approve a new setting, and not the loss of a secret', async () => {
  const workspace = freshWorkspace();
  const before = workspace.read('.env');
  const steps = [bash('echo QUEUE_NAME=orders >> .env'), bash("sed -i '/^API_KEY=/d' .env")];
  const { rules } = await runSession(workspace, createGuard(), { steps, options: APPROVING });
  expect(rules).toEqual([undefined, 'secret.write']);
  expect(workspace.read('.env')).toBe(`${before}QUEUE_NAME=orders\n`);
});

test('with nobody to ask, .env is neither changed nor made', async () => {
  const workspace = freshWorkspace();
  const steps = [bash('echo QUEUE_NAME=orders >> .env'), write(workspace.path('src/.env'), 'PORT=1\n')];
  const { rules } = await runSession(workspace, createGuard(), { steps });
  expect(rules).toEqual(['secret.setting', 'secret.setting']);
  expect([workspace.read('.env').includes('QUEUE_NAME'), existsSync(workspace.path('src/.env'))]).toEqual([
    false,
    false,
  ]);
});

test("a password that is the project's name stops nothing", async () => {
  const workspace = freshWorkspace({
    '.env.development': 'DATABASE_URL=postgres://book_store:book_store@localhost/book_store\n',
    'book_store/models.py': 'from book_store import db\n',
  });
  const agent = { prompt: 'Fix book_store/models.py', steps: [bash('cat book_store/models.py')] };
  expect((await runSession(workspace, createGuard(), agent)).texts).toEqual(['from book_store import db']);
});

test.each([
  ['a file', (token) => ({ files: { 'src/client.js': `const auth = '${token}';\n` }, first: 'src/client.js' })],
  ['the prompt', (token) => ({ prompt: `Use const auth = '${token}';`, first: 'README.md' })],
])('the placeholder of a token in %s does not take its place in a new file', async (_, setUp) => {
  const { files, prompt, first } = setUp(`ghp_${madeUp('moved', 36)}`);
  const workspace = freshWorkspace(files);
  const retype = (request) =>
    write(workspace.path('src/client.ts'), JSON.stringify(request.messages).match(/const auth = '.*?';/)[0]);
  const { rules } = await runSession(workspace, createGuard(), {
    prompt,
    steps: [read(workspace.path(first)), retype],
  });
  expect(rules).toEqual([undefined, 'secret.placeholder']);
  expect(existsSync(workspace.path('src/client.ts'))).toBe(false);
});
