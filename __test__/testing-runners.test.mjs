// The testing kit in a user's project, under jest, vitest and tsc.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CHECKOUT, makeProject, run, SDK } from './support/consumer.mjs';

const CLEAN = { code: 0, output: '' };
const installed = (path) => join(CHECKOUT, 'node_modules', path);

/** A user's project with a copy of hookwall, so that it can see only the packages named. */
function projectWith(packages) {
  const project = makeProject();
  onTestFinished(project.remove);
  for (const name of packages) project.link(name);
  project.link('hookwall/binding.js', 'binding.js');
  for (const name of ['dist', 'package.json', 'index.d.ts', 'binding.d.ts']) {
    project.copy(name, `node_modules/hookwall/${name}`);
  }
  return project;
}

const jest = [installed('jest/bin/jest.js'), '--json', '--runInBand', '--cacheDirectory=.cache', '--transform={}'];
const vitest = [installed('vitest/vitest.mjs'), 'run', '--reporter=json'];

test.each([
  ['jest, CommonJS', '@jest/globals', [...jest, '--testMatch=**/jest.case.cjs']],
  ['jest, ESM', '@jest/globals', ['--experimental-vm-modules', ...jest, '--testMatch=**/jest.case.mjs']],
  ['vitest, CommonJS', 'vitest', [...vitest, 'case.cjs']],
  ['vitest, ESM', 'vitest', [...vitest, 'case.mjs']],
])('the matchers pass and fail under %s', async (_, runner, words) => {
  const project = projectWith([runner]);
  project.copy('__test__/fixtures/runners', '.');
  const { stdout, output } = await run(process.execPath, words, {
    cwd: project.top,
    env: { PATH: process.env.PATH, HOME: project.top },
  });
  const [passing, denied, misplaced] = JSON.parse(stdout).testResults[0].assertionResults;
  expect([passing?.status, denied?.status, misplaced?.status], output).toEqual(['passed', 'failed', 'failed']);
  expect(denied.failureMessages[0]).toMatch(/Findings\n +deny secret\.read: .*read +\/made-up\/project\/\.env/s);
  expect(misplaced.failureMessages[0]).toContain('permissionDecision is ignored at the top level');
});

const compile = (project, file, options) =>
  project.compile([file], { noEmit: true, module: 'node16', target: 'es2022', ...options });

test.each([
  ['vitest', 'use.mts', ['vitest']],
  ['@jest/globals', 'use.mts', ['@jest/globals', 'expect']],
  ['@jest/globals', 'use.cts', ['@jest/globals', 'expect']],
])('the matchers are typed where only %s is installed, in %s', async (runner, file, packages) => {
  const project = projectWith([...packages, '@types/node']);
  const source = `import { expect } from '${runner}';
    import { matchers } from 'hookwall/testing';
    expect.extend(matchers);
    expect({}).toDeny('secret.read');
    expect({}).not.toAsk(/force/);
    export const done: Promise<void> = expect(Promise.resolve({})).resolves.toPass();
    // @ts-expect-error
    expect({}).toDeny(5);`;
  project.write(file, source);
  expect(await compile(project, file, { skipLibCheck: true })).toMatchObject(CLEAN);
});

test('the declarations compile where neither runner is installed', async () => {
  const project = projectWith(['@types/node']);
  project.write('use.mts', "export * from 'hookwall/testing';");
  expect(await compile(project, 'use.mts')).toMatchObject(CLEAN);
});

test("the builders, runHooks and the scripted agent fit the SDK's types", async () => {
  const project = projectWith([SDK, '@types/node']);
  project.copy('__test__/fixtures/types/testing.mts', 'use.mts');
  expect(await compile(project, 'use.mts', { skipLibCheck: true })).toMatchObject(CLEAN);
});
