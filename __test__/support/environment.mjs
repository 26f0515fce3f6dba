// A guard reads its process's variables and the credential stores in its home folder. Tests must see neither of this machine's.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

for (const name of Object.keys(process.env)) {
  if (!/^(PATH|CI|VITEST.*|NODE_ENV)$/.test(name)) delete process.env[name];
}
const home = mkdtempSync(join(tmpdir(), 'hookwall-home-'));
process.env.HOME = home;
afterAll(() => rmSync(home, { recursive: true, force: true }));
