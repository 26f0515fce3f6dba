// The cases of Windows and macOS. They are written for a home at `C:\users\dev` or `/Users/dev`, and moved to where it is.
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { jsonCases } from './cases.mjs';
import { madeUp, makeWorkspace } from './workspace.mjs';

const MORE_FILES = {
  'AppData/Local/Temp/.keep': '',
  'AppData/Roaming/GitHub CLI/hosts.yml': `github.com:\n  oauth_token: ${madeUp('gh')}\n`,
  'Library/Preferences/.keep': '',
};

/** Makes the usual home and project at `home`. */
export function layOut(home) {
  const workspace = makeWorkspace();
  // What git's commands are judged by: a stash, and work that is not committed.
  workspace.git('stash');
  workspace.write({ 'src/index.ts': 'console.log("hello, edited again");\n' });
  cpSync(workspace.home, home, { recursive: true, verbatimSymlinks: true });
  workspace.remove();
  for (const [name, text] of Object.entries(MORE_FILES)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }
}

const mapInput = (one, change) => ({
  ...one,
  input: Object.fromEntries(Object.entries(one.input).map(([key, text]) => [key, change(text)])),
});

/** `home` is on drive C, with backslashes. */
export function windows(home) {
  const above = home.split('\\').slice(1, -1);
  const moved = (text) => text.replace(/users([\\/]+)(?=dev\b)/gi, (_, slash) => above.join(slash) + slash);
  const temp = `${home}\\AppData\\Local\\Temp`;
  const env = { USERPROFILE: home, APPDATA: `${home}\\AppData\\Roaming`, TEMP: temp, TMP: temp };
  return {
    policy: { platform: 'windows', root: `${home}\\project`, home, env },
    cases: jsonCases('windows.jsonl').map((one) => (above.join() === 'users' ? one : mapInput(one, moved))),
  };
}

export function macos(home) {
  const moved = (text) => text.replace(/\/users(?=\/dev\b)/gi, dirname(home));
  return {
    policy: { platform: 'macos', root: `${home}/project`, home, env: { TMPDIR: '/var/folders/ab/cd/T/', USER: 'dev' } },
    cases: jsonCases('macos.jsonl').map((one) => mapInput(one, moved)),
  };
}
