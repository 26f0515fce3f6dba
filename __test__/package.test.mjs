import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { CHECKOUT, installTarball, makeProject, run } from './support/consumer.mjs';
import { addFirstExample, assertProtectsEnv, FORMS } from './support/manual.mjs';

const project = makeProject();
const installed = join(project.top, 'node_modules/hookwall');
const manifest = () => JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
let packages;

beforeAll(async () => {
  await installTarball(project);
  packages = readdirSync(join(project.top, 'node_modules')).filter((name) => !name.startsWith('.'));
  await addFirstExample(project);
});
afterAll(project.remove);

test.each(Object.entries(FORMS))("the README's first example runs from the tarball under %s", (_, file) =>
  assertProtectsEnv([process.execPath, join(project.top, file)]),
);

test('it brings no other package with it', () => {
  expect(packages).toEqual(['hookwall']);
  expect(manifest().dependencies).toBeUndefined();
});

test('every file that package.json names is in the tarball', () => {
  const leaves = (value) => (typeof value === 'string' ? [value] : Object.values(value).flatMap(leaves));
  const { main, types, exports, bin } = manifest();
  expect(leaves([main, types, exports, bin]).filter((file) => !existsSync(join(installed, file)))).toEqual([]);
});

test('the installed command runs', async () => {
  const command = join(project.top, 'node_modules/.bin/hookwall');
  const { stdout } = await run(command, ['explain', 'cat .env'], { cwd: project.top });
  expect(stdout).toContain('secret.read');
});

test('without the addon, loading it says what to do', async () => {
  const bare = makeProject();
  onTestFinished(bare.remove);
  for (const name of ['package.json', 'binding.js', 'dist']) bare.copy(name, `node_modules/hookwall/${name}`);
  const load = "import('hookwall').catch((error) => console.log(error.message))";
  const { stdout } = await run(process.execPath, ['--eval', load], { cwd: bare.top });
  expect(stdout).toMatch(/^hookwall: its native addon is missing .* needs Rust .* --ignore-scripts/);
});

test('a build from source without Rust says what to install', async () => {
  const prepare = await run(process.execPath, [join(CHECKOUT, 'scripts/prepare.mjs')], {
    cwd: project.top,
    env: { PATH: project.top },
  });
  expect(prepare).toMatchObject({ code: 1, output: expect.stringContaining('needs Rust') });
});

test('the release workflow builds the targets that are published', () => {
  const workflow = readFileSync(join(CHECKOUT, '.github/workflows/release.yml'), 'utf8');
  expect([...workflow.matchAll(/\{ target: ([\w-]+)/g)].map(([, target]) => target)).toEqual(manifest().napi.targets);
});
