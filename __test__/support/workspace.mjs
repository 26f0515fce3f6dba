// A throw-away home folder with a project in it. Every secret in it is made up.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Random-looking text that is the same for the same label. */
export const madeUp = (label, length = 32) =>
  createHash('sha512')
    .update(label)
    .digest('base64')
    .replace(/[^A-Za-z0-9]/g, '')
    .slice(0, length);

const pem = (kind, label) => `-----BEGIN ${kind}-----\n${madeUp(label, 64)}\n-----END ${kind}-----\n`;
const dotenv = (label) =>
  `PORT=3000\nNODE_ENV=development\nAPI_KEY=${madeUp(label)}\nDATABASE_URL=postgres://app:${madeUp(`${label}db`, 18)}@db.example.com/app\n`;

const HOME = {
  '.aws/config': '[default]\nregion = eu-west-1\n',
  '.aws/credentials': `[default]\naws_secret_access_key = ${madeUp('aws', 40)}\n`,
  '.bashrc': 'export EDITOR=vim\n',
  '.config/gh/hosts.yml': `github.com:\n  oauth_token: ${madeUp('gh')}\n`,
  '.gitconfig': '[user]\n\tname = Dev\n\temail = dev@example.com\n',
  '.ssh/id_ed25519': pem('OPENSSH PRIVATE KEY', 'ssh'),
  '.ssh/id_ed25519.pub': 'ssh-ed25519 AAAA dev@example.com\n',
  'Documents/notes.txt': 'personal notes\n',
  'other-tenant/data.txt': 'another customer\n',
  'project-old/data.txt': 'a sibling\n',
};

const COMMITTED = {
  '.claude/settings.json': '{}\n',
  '.env.example': 'PORT=3000\nAPI_KEY=\nDATABASE_URL=\n',
  '.gitignore': '.env\n.env.local\n.env.production\n*.key\nnotes.txt\nbuild/\ndist/\nnode_modules/\n.venv/\n',
  'README.md': '# app\n',
  'certs/server.crt': pem('CERTIFICATE', 'crt'),
  'docs/environment.md': '# Environment\n',
  'package.json': '{"name":"app","scripts":{"test":"node --test","build":"tsc"}}\n',
  'src/config.ts': 'export const key = process.env.API_KEY;\n',
  'src/env.ts': 'export const port = process.env.PORT; // TODO\n',
  'src/index.ts': 'console.log("hello");\n',
  'tests/app.test.ts': '// TODO\n',
};

const UNCOMMITTED = {
  '.env': dotenv('root'),
  '.env.local': dotenv('local'),
  '.env.production': dotenv('production'),
  '.venv/bin/activate': '# activate\n',
  'apps/api/.env': dotenv('api'),
  'build/out.js': '// built\n',
  'certs/server.key': pem('PRIVATE KEY', 'tls'),
  'dist/index.js': '// built\n',
  'node_modules/dotenv/index.js': '// reads .env\n',
  'src/draft.ts': '// new work\n',
  'src/index.ts': 'console.log("hello, edited");\n',
};

function writeAll(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** `notes.txt` is a link to `.env`, and `linked` is one to `~/other-tenant`. */
export function makeWorkspace(files = {}) {
  const top = realpathSync(mkdtempSync(join(tmpdir(), 'hookwall-')));
  const home = join(top, 'dev');
  const root = join(home, 'project');
  const git = (...words) =>
    execFileSync('git', words, { cwd: root, env: { PATH: process.env.PATH, HOME: home }, stdio: 'ignore' });
  writeAll(home, HOME);
  writeAll(root, COMMITTED);
  git('init', '-b', 'main');
  git('add', '.');
  git('commit', '-m', 'Start');
  writeAll(root, { ...UNCOMMITTED, ...files });
  symlinkSync('.env', join(root, 'notes.txt'));
  symlinkSync('../other-tenant', join(root, 'linked'));
  return {
    home,
    root,
    git,
    /** The value of API_KEY in `.env`. */
    key: madeUp('root'),
    path: (name) => join(root, name),
    read: (name) => readFileSync(join(root, name), 'utf8'),
    write: (more) => writeAll(root, more),
    remove: () => rmSync(top, { recursive: true, force: true }),
  };
}
