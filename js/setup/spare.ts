// A copy of the package outside any project. The user's own hooks run it, and a project's do when node_modules is gone.
import { copyFileSync, cpSync, linkSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import '../native.js';

const PACKAGE = join(__dirname, '../..');
const WHOLE = { recursive: true, force: true } as const;

/** It may be in the package, or in a package of its own for this platform. The loader looks in the first place first. */
function loadedAddon(): string {
  const addon = Object.keys(require.cache).find((file) => /^hookwall\..*\.node$/.test(basename(file)));
  if (!addon) throw new Error('the native addon was loaded from a place that cannot be copied');
  return addon;
}

/** Hooks may be running, so the copy is made aside and then moved into place. */
export function keepSpare(folder: string): void {
  mkdirSync(dirname(folder), { recursive: true });
  if (realpathSync(PACKAGE) === join(realpathSync(dirname(folder)), basename(folder))) return;
  const [draft, addon] = [mkdtempSync(`${folder}-`), loadedAddon()];
  try {
    for (const name of ['dist', 'binding.js', 'package.json']) cpSync(join(PACKAGE, name), join(draft, name), WHOLE);
    try {
      linkSync(addon, join(draft, basename(addon)));
    } catch {
      copyFileSync(addon, join(draft, basename(addon)));
    }
    rmSync(folder, WHOLE);
    renameSync(draft, folder);
  } finally {
    rmSync(draft, WHOLE);
  }
}
