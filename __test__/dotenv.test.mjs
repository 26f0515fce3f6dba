import { writeFileSync } from 'node:fs';
import { createGuard } from 'hookwall';
import { afterAll, expect, test } from 'vitest';
import { textCases } from './support/cases.mjs';
import { madeUp, makeWorkspace } from './support/workspace.mjs';

const spare = `PORT=1\nAPI_KEY=${madeUp('spare')}\n`;
const workspace = makeWorkspace({
  '.env.test': 'NODE_ENV=test\n',
  'shared/.env.ci': 'DB_PASSWORD=postgres\n',
  'plain/.env': 'PORT=1\n',
  'plain/.env.local.ci': 'PORT=1\n',
  'fresh/.env': 'API_KEY=your-key-here\n',
  'fresh/.env.example': 'API_KEY=your-key-here\n',
  'lines/.env': `PORT=1\nSIGNING_KEY="${madeUp('one')}\n${madeUp('two')}"\n`,
  'stray/.env': `PORT=1\n# the old one was ${madeUp('old')}\n${madeUp('stray')}\n`,
  'marks/.env': `API_KEY=${madeUp('left', 12)}=${madeUp('right', 12)}=${madeUp('end', 4)}\n`,
  'unended/.env': `API_KEY=${madeUp('unended')}`,
  'utf16/.env': '',
  'spare/.env': spare,
  'spare/.env.bak': spare,
  'open/.env.staging': `API_KEY=${madeUp('open')}\n`,
  'leaky/plan.md': `Post with ${madeUp('root')}\n`,
  'json/.gitignore': '*\n',
  'json/credentials.json': JSON.stringify({
    type: 'service_account',
    project_id: 'shop',
    client_email: 'ci@example.com',
    pin: 'tulip',
    private_key: madeUp('json'),
  }),
});
afterAll(workspace.remove);
writeFileSync(workspace.path('utf16/.env'), `\ufeffAPI_KEY=${madeUp('wide')}\r\n`, 'utf16le');
writeFileSync(workspace.path('.git/info/exclude'), '.claude/worktrees\n*.bak\n');
workspace.git('add', '.env.test', 'shared');
workspace.git('commit', '-m', 'Share the settings of the tests');
workspace.git('worktree', 'add', '.claude/worktrees/a', '-b', 'a');

const { root, home } = workspace;
const guard = createGuard({ root, home, env: { PATH: '/usr/bin' } });

test.each(textCases('dotenv.txt'))('%s: %s', async (expected, command) => {
  const { rule = 'pass', reason } = await guard.check('Bash', { command });
  expect(rule, reason).toBe(expected);
});
