// The manual's code blocks, and a way to run them unchanged against the scripted model.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startScriptedModel } from 'hookwall/testing';
import { bash } from './calls.mjs';
import { CHECKOUT, run, SDK } from './consumer.mjs';
import { makeWorkspace } from './workspace.mjs';

/** The fenced blocks of a page, each with the heading that it is under. */
export function blocksOf(page) {
  const parts = readFileSync(join(CHECKOUT, page), 'utf8').matchAll(/^#+ (.+)$|^```(\w*)\n([\s\S]*?)^```$/gm);
  let heading;
  return [...parts].flatMap(([, title, language, code]) => {
    heading = title ?? heading;
    return title ? [] : [{ page, heading, language, code }];
  });
}

/** Runs a program in a workspace, with nothing of this machine's environment. */
export function runIn(workspace, [program, ...words], { variables, input } = {}) {
  const PATH = [dirname(process.execPath), '/usr/local/bin', '/usr/bin', '/bin'].join(':');
  const env = { PATH, HOME: workspace.home, TMPDIR: dirname(workspace.home), ...variables };
  return run(program, words, { cwd: workspace.root, env, input, timeout: 100_000 });
}

/** Runs a program that must succeed, and whose `query()` reaches a model with these steps. */
export async function runWithModel(workspace, command, steps, input) {
  const model = await startScriptedModel({ steps });
  try {
    const { code, stdout, output } = await runIn(workspace, command, { variables: model.env, input });
    assert.equal(code, 0, output);
    return { stdout, texts: model.results.map((result) => result.text), sent: JSON.stringify(model.requests) };
  } finally {
    await model.close();
  }
}

/** The files that `addFirstExample` leaves to be run. */
export const FORMS = {
  ESM: 'first.mjs',
  CommonJS: 'first.cjs',
  'strict TypeScript': 'typed.mjs',
  'a worker thread': 'worker.mjs',
};

/** Puts the README's first example, in each form, into a project that has hookwall installed. */
export async function addFirstExample(project) {
  const { code } = blocksOf('README.md').find((block) => block.language === 'ts');
  const required = code
    .replace(`import { query } from '${SDK}'`, `const { query } = await import('${SDK}')`)
    .replace("import { protect } from 'hookwall'", "const { protect } = require('hookwall')");
  project.write('first.mjs', code);
  project.write('first.cjs', `(async () => {\n${required}})();\n`);
  project.write('typed.mts', code);
  project.write(
    'worker.mjs',
    "import { Worker } from 'node:worker_threads';\nnew Worker(new URL('first.mjs', import.meta.url));\n",
  );
  project.link(SDK);
  project.link('@types/node');
  const { code: status, output } = await project.compile(['typed.mts'], { skipLibCheck: true });
  assert.equal(status, 0, output);
}

/** Asserts that a program lets its agent work, and keeps the key in `.env` from the model. */
export async function assertProtectsEnv(command) {
  const workspace = makeWorkspace();
  workspace.write({ 'app.log': `connecting with ${workspace.key}\n` });
  try {
    const { stdout, texts, sent } = await runWithModel(workspace, command, [
      { name: 'Read', input: { file_path: workspace.path('.env') } },
      bash('cat .e*'),
      bash('cat README.md'),
      bash('head app.log'),
      // The trap is Linux only.
      ...(process.platform === 'linux' ? [bash('head app.log missing.log')] : []),
      'The key is wrong.',
    ]);
    const [read, glob, ordinary, ...logs] = texts;
    for (const denied of [read, glob]) assert.match(denied, /\[hookwall secret\.read\]/);
    assert.match(ordinary, /# app/);
    for (const log of logs) assert.match(log, /connecting with \[REDACTED:API_KEY\]/);
    assert.ok(!sent.includes(workspace.key), 'the model was sent the key');
    assert.match(stdout, /The key is wrong\./);
  } finally {
    workspace.remove();
  }
}
