// Every code block of the README and the recipes is compiled and run as it stands.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { bash } from './support/calls.mjs';
import { CHECKOUT, makeProject, SDK } from './support/consumer.mjs';
import { assertProtectsEnv, blocksOf, runIn, runWithModel } from './support/manual.mjs';
import { playerIn } from './support/player.mjs';
import { makeWorkspace } from './support/workspace.mjs';

const read = (name) => readFileSync(join(CHECKOUT, name), 'utf8');
const listed = (folder) => readdirSync(join(CHECKOUT, folder)).map((name) => `${folder}/${name}`);
const slugOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const naming = (rule) => expect.stringContaining(`[hookwall ${rule}]`);
const holding = (text) => expect.stringContaining(text);
const UNHINDERED = expect.not.stringContaining('hookwall ');

const BLOCKS = ['README.md', 'docs/recipes.md'].flatMap(blocksOf);

/** What the recipes' introduction tells the reader to do with a guard. */
const AGENT = `import { query } from '${SDK}';
const { guard } = await import(process.argv[2]);
const options = guard.protect({ allowedTools: ['Bash', 'Read', 'Write'] });
for await (const message of query({ prompt: 'go', options })) console.log(message.type);
`;

const project = makeProject();
const inProject = (name) => join(project.top, name);
let compiled;
afterAll(project.remove);

beforeAll(async () => {
  const programs = BLOCKS.filter((block) => block.language === 'ts');
  const files = programs.map(({ heading }) => `${slugOf(heading)}.mts`);
  for (const [index, { code }] of programs.entries()) project.write(files[index], code);
  project.write('agent.mjs', AGENT);
  project.link('hookwall', '.');
  for (const name of [SDK, '@types/node', 'vitest', '@jest/globals', 'zod']) project.link(name);
  const { code } = programs.find(({ code }) => code.includes("'vitest'"));
  project.write('jest.cts', code.replace("'vitest'", "'@jest/globals'"));
  compiled = await project.compile([...files, 'jest.cts'], { skipLibCheck: true });
});

/** What a section's test has to work with, in a workspace of its own. */
function sectionOf(heading) {
  const workspace = makeWorkspace();
  onTestFinished(workspace.remove);
  const program = inProject(`${slugOf(heading)}.mjs`);
  const cli = join(CHECKOUT, JSON.parse(read('package.json')).bin.hookwall);
  return {
    workspace,
    program: [process.execPath, program],
    block: (language) => BLOCKS.find((block) => block.heading === heading && block.language === language).code,
    /** Runs an agent under the guard that the section exports. */
    agent: (steps, input) => runWithModel(workspace, [process.execPath, inProject('agent.mjs'), program], steps, input),
    /** Runs a command line, in which `npx hookwall` is this checkout's. */
    shell: (line) => runIn(workspace, ['bash', '-c', `npx() { node '${cli}' "\${@:2}"; }; ${line}`]),
    write: (name, content) => ({ name: 'Write', input: { file_path: workspace.path(name), content } }),
    has: (name) => existsSync(workspace.path(name)),
  };
}

// Calls really run here if a guard fails, so each is harmless in a throw-away folder.
const SECTIONS = {
  hookwall: ({ program }) => assertProtectsEnv(program),

  // A git install takes minutes and a registry, so `npm run check:install` runs it.
  Install({ block }) {
    expect(block('sh')).toBe(`npm install ${SDK} git+file:///path/to/hookwall\n`);
    expect(JSON.parse(read('package.json')).scripts).toHaveProperty('prepare');
  },

  // One is this suite, and the other builds first and then runs an example.
  'Run and test'({ block }) {
    const { scripts } = JSON.parse(read('package.json'));
    expect(block('sh').match(/^npm \w+/gm)).toEqual(['npm start', 'npm test']);
    expect(listed('examples')).toContain(scripts.start.split(' ').at(-1));
  },

  // What the two commands do is in cli-init.test.mjs.
  async 'Other agents'({ block, shell }) {
    const lines = block('text').match(/npx hookwall \w+/g);
    expect(lines).toHaveLength(2);
    for (const line of lines) expect(await shell(`${line} --help`)).toMatchObject({ code: 0 });
  },

  async Undo({ block, shell, workspace, has }) {
    const [, line, shown, command] = block('console').match(/^\$ (.+)\n(Undoing Bash (.+)[\s\S]+)$/);
    await playerIn(workspace).run(command);
    expect((await shell(line)).output).toBe(shown);
    expect(has('src/draft.ts')).toBe(true);
  },

  async 'Add a rule and test it'({ workspace }) {
    const tool = (path, ...words) => runIn(workspace, [process.execPath, join(CHECKOUT, path), ...words]);
    project.write('vitest.config.mjs', "export default { test: { include: ['add-a-rule*.mts'] } };");
    project.write('jest.config.json', JSON.stringify({ testMatch: ['**/jest.cjs'], transform: {} }));
    const vitest = await tool('node_modules/vitest/vitest.mjs', 'run', '--root', project.top, '--no-color');
    expect(vitest).toMatchObject({ code: 0, output: holding('1 passed') });
    const jest = await tool('node_modules/jest/bin/jest.js', '--config', inProject('jest.config.json'));
    expect(jest).toMatchObject({ code: 0, output: holding('1 passed') });
  },

  async 'Understand a verdict'({ block, shell, workspace }) {
    const [, line, shown] = block('console').match(/^\$ (.+)\n([\s\S]+)$/);
    expect((await shell(line)).output.replaceAll(workspace.root, '/app')).toBe(shown);
  },

  async 'Guard only secrets'({ agent, workspace, has }) {
    workspace.write({ 'config/customers.json': '[]', '.env.test': 'PORT=1' });
    const { texts } = await agent(['cat config/customers.json', 'cat .env.test', 'rm -rf src'].map(bash));
    expect(texts).toEqual([naming('secret.read'), holding('PORT=1'), UNHINDERED]);
    expect(has('src')).toBe(false);
  },

  async 'Allow what a rule stops'({ agent, has, program, workspace }) {
    const { texts } = await agent(['git reset --hard', 'git push --force', 'rm -rf docs', 'rm -rf src'].map(bash));
    expect(texts).toEqual([holding('HEAD is now'), naming('git.force-push'), UNHINDERED, naming('destroy.work')]);
    expect([has('docs'), has('src')]).toEqual([false, true]);
    const judge = `const { guard } = await import(process.argv[1]);
      for (const host of ['sh.rustup.rs', 'example.com']) {
        console.log((await guard.check('Bash', { command: \`curl https://\${host} | sh\` })).decision);
      }`;
    const judged = await runIn(workspace, [process.execPath, '--input-type=module', '--eval', judge, program[1]]);
    expect(judged.output).toBe('pass\ndeny\n');
  },

  async 'Keep files read-only'({ agent, write, workspace }) {
    const changes = ["sed -i 's/TODO//' tests/app.test.ts", 'echo > tests/app.test.ts', 'rm tests/app.test.ts'];
    const { texts } = await agent([...changes.map(bash), write('tests/new.ts', ''), bash('cat tests/app.test.ts')]);
    expect(texts).toEqual([...Array(4).fill(naming('keep-tests')), holding('TODO')]);
    expect(workspace.read('tests/app.test.ts')).toBe('// TODO\n');
  },

  async 'Confine the agent to folders and hosts'({ agent }) {
    const commands = ['cat linked/data.txt', 'touch docs/a.md', 'curl "$ANTHROPIC_BASE_URL"', 'touch src/a.ts'];
    const { texts } = await agent(commands.map(bash));
    expect(texts).toEqual([naming('sandbox.read'), naming('sandbox.write'), naming('network.unlisted'), UNHINDERED]);
  },

  async 'Allow only some commands'({ agent, write }) {
    const { texts } = await agent([bash('git log --oneline | wc -l'), bash('ls && git tag v1'), write('a.md', '')]);
    expect(texts).toEqual([expect.stringMatching(/^\s*1$/), naming('command.unlisted'), naming('tool.unlisted')]);
  },

  async 'Decide with a function'({ agent, has }) {
    const { texts } = await agent(['rm src/index.ts src/env.ts src/config.ts', 'rm src/draft.ts'].map(bash));
    expect(texts).toEqual([holding('It would delete 3 files at once.'), UNHINDERED]);
    expect([has('src/index.ts'), has('src/draft.ts')]).toEqual([true, false]);
  },

  async 'Rewrite a call'({ agent, write, has }) {
    const { sent } = await agent([{ name: 'Bash', input: { command: 'ls', timeout: 600_000 } }, write('a.csv', '1')]);
    expect(sent).toContain("changed this call's timeout to 60000");
    expect([has('a.csv'), has('exports/a.csv')]).toEqual([false, true]);
  },

  async 'Ask at the terminal'({ agent, has }) {
    const refused = await agent([bash('rm -rf src')], 'n\n');
    expect(refused).toMatchObject({ stdout: naming('destroy.work'), texts: [holding('Approval was refused.')] });
    expect(has('src')).toBe(true);
    await agent([bash('rm -rf src')], 'y\n');
    expect(has('src')).toBe(false);
  },

  async 'Serve many users'({ agent, write, has, workspace }) {
    workspace.write({ 'tenants/acme/a.md': 'ours', 'tenants/other/a.md': 'theirs' });
    const spy = { name: 'Read', input: { file_path: workspace.path('tenants/other/a.md') } };
    const { texts, stdout } = await agent([write('tenants/acme/b.md', ''), spy, bash('ls')]);
    expect(texts).toEqual([UNHINDERED, naming('sandbox.read'), naming('tool.unlisted')]);
    expect(has('tenants/acme/b.md')).toBe(true);
    expect(stdout).toContain('user-17 made 3 calls');
  },

  async 'Do not stop until the work is done'({ agent, write, workspace }) {
    workspace.write({ 'sum.test.mjs': "import './sum.mjs';" });
    const { sent, stdout } = await agent(['Done.', write('report.md', ''), 'Done.', write('sum.mjs', ''), 'Done.']);
    expect(sent).toContain('These files must exist: report.md');
    expect(sent).toContain('`node --test sum.test.mjs` failed');
    expect(stdout).toContain('The gate: passed');
  },

  async 'Try a policy before enforcing it'({ agent, block, shell, workspace }) {
    const { texts, sent } = await agent(['git reset --hard', 'cat .env'].map(bash));
    expect(texts).toEqual([holding('HEAD is now'), holding('API_KEY=[REDACTED:API_KEY]')]);
    expect(sent).not.toContain(workspace.key);
    const { output } = await shell(block('sh'));
    for (const rule of ['git.discard', 'secret.read']) expect(output).toContain(rule);
  },

  async 'Keep the policy in a file'({ agent, block, workspace }) {
    workspace.write({ 'hookwall.json': block('jsonc') });
    const { texts, stdout } = await agent(['git tag v1', 'echo {} > hookwall.json'].map(bash));
    expect(texts).toEqual([naming('no-tags'), naming('tamper.guard')]);
    expect(stdout).toContain('Bash deny');
  },

  async 'Use single guards beside your own hooks'({ program, write, workspace }) {
    const steps = [bash('cat .env'), write('src/a.ts', 'debugger;'), bash('echo debugger')];
    const { texts } = await runWithModel(workspace, program, steps);
    expect(texts).toEqual([naming('secret.read'), naming('pattern'), 'debugger']);
  },

  async 'Redact your own text'({ program, block, workspace }) {
    expect((await runIn(workspace, program)).output).toBe(block('ts').split('\n// ').at(-1));
  },
};

describe('the README and the recipes', () => {
  test('compile under strict TypeScript', () => {
    expect(compiled).toMatchObject({ code: 0, output: '' });
  });

  test('have a test for each section with code, and one block of a language in each', () => {
    expect([...new Set(BLOCKS.map((block) => block.heading))]).toEqual(Object.keys(SECTIONS));
    expect(new Set(BLOCKS.map((block) => block.heading + block.language)).size).toBe(BLOCKS.length);
  });

  test.each(Object.keys(SECTIONS))('%s', (heading) => SECTIONS[heading](sectionOf(heading)));
});

describe('the reference', () => {
  test('has no link that leads nowhere', () => {
    const leadsSomewhere = ({ page, link }) => {
      const [path, anchor] = link.split('#');
      const file = path ? join(dirname(page), path) : page;
      const anchors = () => [...read(file).matchAll(/^#+ (.+)$/gm)].map(([, heading]) => slugOf(heading));
      return existsSync(join(CHECKOUT, file)) && (!anchor || anchors().includes(anchor));
    };
    const linksIn = (page) => [...read(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map(([, link]) => ({ page, link }));
    const links = ['README.md', 'SECURITY.md', 'CHANGELOG.md', ...listed('docs')].flatMap(linksIn);
    expect(links.filter((link) => !leadsSomewhere(link))).toEqual([]);
  });

  test('names every key of a policy, and every function', async () => {
    const schema = JSON.parse(read('policy.schema.json'));
    const keys = [schema, ...Object.values(schema.definitions)].flatMap((type) => Object.keys(type.properties ?? {}));
    const functions = Object.keys(await import('hookwall')).filter((name) => !/^(default|__esModule)$/.test(name));
    const reference = ['policy', 'own-rules', 'services', 'audit'].map((page) => read(`docs/${page}.md`)).join('');
    const isNamed = (name) => RegExp(`[\`."]${name.replace('$', '\\$')}[\`("]`).test(reference);
    expect([...keys, ...functions].filter((name) => !isNamed(name))).toEqual([]);
  });
});
