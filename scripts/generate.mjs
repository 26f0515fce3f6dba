// Writes index.d.ts, policy.schema.json and docs/rules.md from the Rust source.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { declarations } from './typescript.mjs';

const file = resolve('target/schema.json');
execFileSync('cargo', ['test', '--quiet', '--lib', 'harness::schema'], {
  env: { ...process.env, HOOKWALL_SCHEMA_FILE: file },
  stdio: ['ignore', 'ignore', 'inherit'],
});
const { types, inputs, rules } = JSON.parse(readFileSync(file, 'utf8'));

/** The policy and the types that it uses, without what only JavaScript can hold. */
function policySchema() {
  const definitions = {};
  const keep = (key, value) => {
    if (key === '$ref') use(value.split('/').pop());
    return /^ts[A-Z]/.test(key) || value?.properties?.$callback ? undefined : value;
  };
  function use(name) {
    if (name in definitions) return;
    definitions[name] = {};
    definitions[name] = JSON.parse(JSON.stringify(types[name], keep));
  }
  use('Policy');
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'hookwall policy',
    $ref: '#/definitions/Policy',
    definitions,
  };
}

function rulesPage() {
  const row = ({ id, decision, harm, example }) =>
    `| \`${id}\` | ${decision} | ${harm} | ${example.replaceAll('|', '\\|').replace(/^(?!\().+/, '`$&`')} |`;
  return `<!-- Generated from src/model/rule.rs by \`npm run generate\`. -->

# Built-in rules

A reason names its rule's id. The part before the dot is the rule's family; \`overrides\` and \`exempt\` take either.
The decision is the default one. An example in brackets needs the setting or the circumstances that it names.

| Rule | Decision | The call… | Example |
| --- | --- | --- | --- |
${rules.map(row).join('\n')}

Reasons with other ids cannot be overridden: \`failure\`, \`secret.prompt\`, \`secret.output\`, \`prompt.blocked\`, \`audit.failure\`
and \`limit.<id>\`.
`;
}

writeFileSync('index.d.ts', declarations(types, inputs, rules));
writeFileSync('policy.schema.json', JSON.stringify(policySchema(), null, 2));
writeFileSync('docs/rules.md', rulesPage());
execFileSync('npx', ['biome', 'format', '--write', 'index.d.ts', 'policy.schema.json'], {
  stdio: ['ignore', 'ignore', 'inherit'],
  shell: process.platform === 'win32',
});
