// A user's project outside the checkout, and the tools that are run in it.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
export const SDK = '@anthropic-ai/claude-agent-sdk';

/** Never rejects, so that a failed expectation can show the output. */
export function run(program, words, options) {
  return new Promise((resolve) => {
    execFile(program, words, { maxBuffer: 64 << 20, ...options }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, output: stdout + stderr }),
    ).stdin.end();
  });
}

export function makeProject() {
  const top = realpathSync(mkdtempSync(join(tmpdir(), 'hookwall-consumer-')));
  const place = (name) => {
    const path = join(top, name);
    mkdirSync(dirname(path), { recursive: true });
    return path;
  };
  writeFileSync(place('package.json'), '{ "private": true, "type": "module" }\n');
  return {
    top,
    write: (name, text) => writeFileSync(place(name), text),
    copy: (source, name) => cpSync(join(CHECKOUT, source), place(name), { recursive: true }),
    /** Lends the project a package from the checkout, so that no test needs a registry. */
    link: (name, source = join('node_modules', name)) =>
      symlinkSync(join(CHECKOUT, source), place(join('node_modules', name)), 'junction'),
    /** Runs the real tsc, strict. */
    compile(files, options = {}) {
      const compilerOptions = { strict: true, target: 'es2023', module: 'nodenext', types: ['node'], ...options };
      writeFileSync(place('tsconfig.json'), JSON.stringify({ compilerOptions, files }));
      return run(process.execPath, [join(CHECKOUT, 'node_modules/typescript/bin/tsc'), '--project', top]);
    },
    remove: () => rmSync(top, { recursive: true, force: true }),
  };
}
