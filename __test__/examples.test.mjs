// Every example is type-checked and run as it stands.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CHECKOUT, makeProject, SDK } from './support/consumer.mjs';
import { runIn } from './support/manual.mjs';
import { freshWorkspace } from './support/sessions.mjs';

const EXAMPLES = readdirSync(join(CHECKOUT, 'examples'));

/** The other examples hold their own assertions. */
const CHECKS = {
  'demo.mjs'(output) {
    expect(output.match(/(?<=^ {2})(pass|ask|deny)/gm)).toEqual([
      'pass',
      'deny',
      'deny',
      'pass',
      'deny',
      'pass',
      'pass',
    ]);
    expect(output).toContain('restored src/draft.js');
    expect(output).toContain('connecting with [REDACTED:API_KEY]');
    expect(output).toContain('never saw the key, and src/ is intact');
  },
  'protect-env.mjs'(output) {
    expect(output).toMatch(/The model saw the key\..+The model never saw the key\./s);
  },
};

test('they type-check as JavaScript', async () => {
  const project = makeProject();
  onTestFinished(project.remove);
  project.copy('examples', '.');
  project.link('hookwall', '.');
  for (const name of [SDK, '@types/node']) project.link(name);
  const options = { allowJs: true, checkJs: true, strict: false, noEmit: true, skipLibCheck: true };
  expect(await project.compile(EXAMPLES, options)).toMatchObject({ code: 0, output: '' });
});

test.each(EXAMPLES)('%s runs', async (name) => {
  const { code, stdout, output } = await runIn(freshWorkspace(), [process.execPath, join(CHECKOUT, 'examples', name)]);
  expect(code, output).toBe(0);
  CHECKS[name]?.(stdout);
});
