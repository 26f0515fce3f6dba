import { expect, onTestFinished, test } from 'vitest';
import { makeProject, SDK } from './support/consumer.mjs';

const CLEAN = { code: 0, output: '' };

function projectWith(fixture, names) {
  const project = makeProject();
  onTestFinished(project.remove);
  for (const name of names) project.copy(`__test__/fixtures/types/${fixture}`, name);
  return project;
}

test.each([
  ['nodenext', ['main.mts', 'main.cts'], {}],
  ['bundler', ['main.ts'], { module: 'preserve', moduleResolution: 'bundler' }],
  ['exactOptionalPropertyTypes', ['main.mts'], { exactOptionalPropertyTypes: true }],
])("hooks and protect() fit the real SDK's types with no cast, under %s", async (_, files, options) => {
  const project = projectWith('with-sdk.ts', files);
  project.link('hookwall', '.');
  project.link(SDK);
  project.link('@types/node');
  expect(await project.compile(files, { noEmit: true, skipLibCheck: true, ...options })).toMatchObject(CLEAN);
});

test('the declarations check by themselves where the SDK is not installed', async () => {
  const files = ['main.mts', 'main.cts'];
  const project = projectWith('without-sdk.ts', files);
  // A copy, since through a link tsc would find the checkout's SDK.
  for (const name of ['package.json', 'index.d.ts', 'binding.d.ts', 'dist']) {
    project.copy(name, `node_modules/hookwall/${name}`);
  }
  expect(await project.compile(files, { noEmit: true, types: [] })).toMatchObject(CLEAN);
});
