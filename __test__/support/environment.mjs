// A guard reads its process's variables and the credential stores in its home folder. Tests must see neither of this machine's.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

const home = mkdtempSync(join(tmpdir(), 'hookwall-home-'));
const forWindows = process.platform === 'win32' ? { USERPROFILE: home, TEMP: tmpdir() } : {};
for (const name of Object.keys(process.env)) {
  // Windows starts no program without the last three.
  if (!/^(PATH|VITEST.*|NODE_ENV|SystemRoot|ComSpec|PATHEXT)$/i.test(name)) delete process.env[name];
}
Object.assign(process.env, { HOME: home }, forWindows);
afterAll(() => rmSync(home, { recursive: true, force: true }));
