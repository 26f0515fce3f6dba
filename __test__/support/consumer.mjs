// A user's project outside the checkout, and the tools that are run in it.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
export const SDK = '@anthropic-ai/claude-agent-sdk';

/** Never rejects, so that a failed expectation can show the output. */
export function run(program, words, { input, ...options } = {}) {
  return new Promise((resolve) => {
    execFile(program, words, { maxBuffer: 64 << 20, ...options }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, output: stdout + stderr }),
    ).stdin.end(input);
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

export async function npm(project, ...words) {
  const { code, stdout, output } = await run('npm', [...words, '--no-audit', '--no-fund'], { cwd: project.top });
  assert.equal(code, 0, output);
  return stdout;
}

/** Packs the checkout as it is built now, and installs that. */
export async function installTarball(project) {
  const local = ['--ignore-scripts', '--offline', '--cache', join(project.top, 'cache')];
  const tarball = (await npm(project, 'pack', CHECKOUT, ...local)).trim().split('\n').at(-1);
  await npm(project, 'install', `./${tarball}`, ...local);
}
