import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const repository = fileURLToPath(new URL('..', import.meta.url));
const installed = (path) => join(repository, 'node_modules', path);

/** A user's project with a copy of hookwall, so that it can see only the packages named. */
function projectWith(packages) {
  const project = mkdtempSync(join(tmpdir(), 'hookwall-user-'));
  onTestFinished(() => rmSync(project, { recursive: true, force: true }));
  cpSync(join(repository, '__test__/testing-fixtures'), project, { recursive: true });
  writeFileSync(join(project, 'package.json'), '{}');
  const link = (target, name) => {
    mkdirSync(dirname(join(project, 'node_modules', name)), { recursive: true });
    symlinkSync(target, join(project, 'node_modules', name));
  };
  for (const name of packages) link(installed(name), name);
  link(join(repository, 'binding.js'), 'hookwall/binding.js');
  for (const name of ['dist', 'package.json', 'index.d.ts', 'binding.d.ts']) {
    cpSync(join(repository, name), join(project, 'node_modules/hookwall', name), { recursive: true });
  }
  return project;
}

function node(cwd, words) {
  return spawnSync(process.execPath, words, { cwd, env: { PATH: process.env.PATH, HOME: cwd }, encoding: 'utf8' });
}

const jest = [installed('jest/bin/jest.js'), '--json', '--runInBand', '--cacheDirectory=.cache', '--transform={}'];
const vitest = [installed('vitest/vitest.mjs'), 'run', '--reporter=json'];

test.each([
  ['jest, CommonJS', '@jest/globals', [...jest, '--testMatch=**/jest.case.cjs']],
  ['jest, ESM', '@jest/globals', ['--experimental-vm-modules', ...jest, '--testMatch=**/jest.case.mjs']],
  ['vitest, CommonJS', 'vitest', [...vitest, 'case.cjs']],
  ['vitest, ESM', 'vitest', [...vitest, 'case.mjs']],
])('the matchers pass and fail under %s', (_, runner, words) => {
  const { stdout, stderr } = node(projectWith([runner]), words);
  const [passing, denied, misplaced] = JSON.parse(stdout).testResults[0].assertionResults;
  expect([passing?.status, denied?.status, misplaced?.status], stderr).toEqual(['passed', 'failed', 'failed']);
  expect(denied.failureMessages[0]).toMatch(/Findings\n +deny secret\.read: .*read +\/made-up\/project\/\.env/s);
  expect(misplaced.failureMessages[0]).toContain('permissionDecision is ignored at the top level');
});

function compile(project, file, ...more) {
  const flags = ['--noEmit', '--strict', '--module', 'node16', '--target', 'es2022', '--types', 'node', ...more];
  const { stdout, status } = node(project, [installed('typescript/bin/tsc'), ...flags, file]);
  return { stdout, status };
}

test.each([
  ['vitest', 'use.mts', ['vitest']],
  ['@jest/globals', 'use.mts', ['@jest/globals', 'expect']],
  ['@jest/globals', 'use.cts', ['@jest/globals', 'expect']],
])('the matchers are typed where only %s is installed, in %s', (runner, file, packages) => {
  const project = projectWith([...packages, '@types/node']);
  const source = `import { expect } from '${runner}';
    import { matchers } from 'hookwall/testing';
    expect.extend(matchers);
    expect({}).toDeny('secret.read');
    expect({}).not.toAsk(/force/);
    export const done: Promise<void> = expect(Promise.resolve({})).resolves.toPass();
    // @ts-expect-error
    expect({}).toDeny(5);`;
  writeFileSync(join(project, file), source);
  expect(compile(project, file, '--skipLibCheck')).toEqual({ stdout: '', status: 0 });
});

test('the declarations compile where neither runner is installed', () => {
  const project = projectWith(['@types/node']);
  writeFileSync(join(project, 'use.mts'), "export * from 'hookwall/testing';");
  expect(compile(project, 'use.mts')).toEqual({ stdout: '', status: 0 });
});

test("the builders, runHooks and the scripted agent fit the SDK's types", () => {
  const project = projectWith(['@anthropic-ai/claude-agent-sdk', '@types/node']);
  expect(compile(project, 'types.mts', '--skipLibCheck')).toEqual({ stdout: '', status: 0 });
});
