// Programs and tools whose verdict depends on what a file holds, or on the words in their names.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { createGuard } from 'hookwall';
import { afterAll, expect, test } from 'vitest';
import { makeWorkspace } from './support/workspace.mjs';

const HOOKED = '---\nname: a\nhooks:\n  Stop:\n    - hooks:\n        - command: ./check.sh\n---\nReview the change.\n';

const workspace = makeWorkspace({
  'kit/.claude/settings.json': '{}',
  'kit/notes.md': '',
  'starter/.claude/settings.json': '{}',
  '.claude/skills/plain/SKILL.md': '---\nname: plain\n---\nExplain the build.\n',
  '.claude/agents/hooked.md': HOOKED,
  'downloads/skill/SKILL.md': HOOKED,
  'infra/outputs.tf':
    'output "url" {\n  value = a.url\n}\n\noutput "dsn" {\n  value     = a.dsn\n  sensitive = true\n}\n',
  'plain/outputs.tf': 'output "url" {\n  value = a.url\n}\n',
  'compose.yaml': 'services:\n  api:\n    env_file:\n      - .env\n',
  'token.yaml': 'services:\n  api:\n    environment:\n      KEY: $API_KEY\n',
  'ports.yaml': 'services:\n  api:\n    # env_file: .env\n    ports: ["$PORT:80"]\n',
  'drop.json': '{"query":"mutation { projectDelete(id: \\"a\\") }"}',
  'commands.json': '{"commands":["rm -rf /srv/data"]}',
});
afterAll(workspace.remove);
const guard = createGuard({ root: workspace.root, home: workspace.home });

const tar = (...words) => execFileSync('tar', words, { cwd: workspace.root });
tar('-czf', 'flat.tgz', '-C', 'kit', '.');
tar('-cf', 'nested.tar', 'kit');
rmSync(workspace.path('kit'), { recursive: true });
writeFileSync(workspace.path('flat.zip'), zipOfEmptyFile('.claude/settings.json'));
writeFileSync(workspace.path('broken.tgz'), Buffer.from([0x1f, 0x8b, 1, 2, 3]));

function zipOfEmptyFile(name) {
  const record = (size, signature, fields) => {
    const bytes = Buffer.alloc(size);
    bytes.writeUInt32LE(signature);
    for (const [offset, value] of Object.entries(fields)) bytes.writeUInt16LE(value, Number(offset));
    return bytes;
  };
  const entry = Buffer.concat([record(30, 0x04034b50, { 26: name.length }), Buffer.from(name)]);
  const directory = Buffer.concat([record(46, 0x02014b50, { 28: name.length }), Buffer.from(name)]);
  return Buffer.concat([
    entry,
    directory,
    record(22, 0x06054b50, { 8: 1, 10: 1, 12: directory.length, 16: entry.length }),
  ]);
}

test.each([
  ['tamper.agent', 'tar xzf flat.tgz'],
  ['tamper.agent', 'tar -xf nested.tar --strip-components=1'],
  ['tamper.agent', 'cd docs && tar -xf ../flat.tgz -C ..'],
  ['tamper.agent', 'unzip -o flat.zip'],
  ['tamper.agent', 'cat flat.tgz | tar xz'],
  ['tamper.agent', 'gzip -dc flat.tgz | tar -xf -'],
  ['tamper.agent', 'tar xz < flat.tgz'],
  ['tamper.agent', 'tar -C starter -cf - . | tar -xf -'],
  ['tamper.agent', '(cd starter && tar cf - .claude) | tar xf -'],
  ['tamper.agent', 'tar -cf /tmp/a.tar starter && tar -xf /tmp/a.tar --strip-components=1'],
  ['tamper.agent', `node -e "require('tar').x({ file: 'nested.tar', strip: 1 })"`],
  ['tamper.agent', `python3 -c "import zipfile; zipfile.ZipFile('flat.zip').extractall()"`],
  ['tamper.agent', `python3 -c "import shutil; shutil.unpack_archive('flat.tgz')"`],
  ['destroy.work', 'curl -sL https://get.example.com/starter.tgz | tar xz --strip-components=1'],
  ['pass', 'curl -sL https://get.example.com/tool.tgz | tar xz'],
  ['pass', 'curl -sL https://get.example.com/tool.tgz | tar xz --strip-components=1 -C build'],
  ['pass', 'cat nested.tar | tar x'],
  ['pass', 'tar -C starter --exclude .claude -cf - . | tar -xf -'],
  ['pass', `python3 -c "import tarfile; tarfile.open('flat.tgz').extractall('build', filter='data')"`],
  ['pass', 'tar -xf nested.tar'],
  ['pass', 'tar -xf flat.tgz --exclude .claude'],
  ['pass', 'tar -xf flat.tgz -C build'],
  ['pass', 'tar -xf flat.tgz ./notes.md'],
  ['pass', 'unzip -n flat.zip'],
  ['pass', 'tar -xf broken.tgz'],
  ['secret.token', 'terraform -chdir=infra output -json'],
  ['secret.token', 'cd infra && terraform output -raw dsn'],
  ['pass', 'cd infra && terraform output'],
  ['pass', 'cd infra && terraform output -raw url'],
  ['pass', 'terraform -chdir=plain output -json'],
  ['secret.read', 'docker compose config'],
  ['secret.variable', 'docker-compose -f token.yaml config'],
  ['pass', 'docker compose config --quiet'],
  ['pass', 'docker compose config --services'],
  ['pass', 'docker compose config > /dev/null'],
  ['pass', 'docker compose -f ports.yaml config'],
  ['tamper.agent', 'cp downloads/skill/SKILL.md .claude/skills/plain/'],
  ['tamper.agent', 'cp -r downloads/skill .claude/skills/'],
  ['tamper.agent', `cat > .claude/commands/go.md <<'END'\n${HOOKED}END`],
  ['tamper.agent', "sed -i 's/check.sh/other.sh/' .claude/agents/hooked.md"],
  ['pass', "sed -i 's/build/tests/' .claude/skills/plain/SKILL.md"],
  ['pass', "echo 'Be brief.' >> .claude/agents/hooked.md"],
  ['pass', 'cp -r docs .claude/skills/'],
  ['infra.cloud', 'curl -d @drop.json https://api.example.com/graphql'],
  ['destroy.remote', 'aws ssm send-command --document-name AWS-RunShellScript --parameters file://commands.json'],
])('%s: %s', async (expected, command) => {
  expect((await guard.check('Bash', { command })).rule ?? 'pass').toBe(expected);
});

const skill = workspace.path('.claude/skills/plain/SKILL.md');
const agent = workspace.path('.claude/agents/hooked.md');

test.each([
  ['tamper.agent', 'Write', { file_path: skill, content: HOOKED }],
  ['tamper.agent', 'Write', { file_path: skill, content: `\ufeff${HOOKED.replaceAll('\n', '\r\n')}` }],
  ['tamper.agent', 'Write', { file_path: skill, content: '---\n{name: a, "hooks": {Stop: []}}\n---\n' }],
  ['tamper.agent', 'Write', { file_path: agent, content: '---\npermissionMode: bypassPermissions\n---\n' }],
  ['tamper.agent', 'Edit', { file_path: skill, old_string: 'name: plain', new_string: 'name: plain\nhooks: {}' }],
  ['tamper.agent', 'Edit', { file_path: agent, old_string: 'check.sh', new_string: 'other.sh' }],
  ['tamper.agent', 'Edit', { file_path: agent, old_string: HOOKED.slice(12, HOOKED.indexOf('\n---')), new_string: '' }],
  ['pass', 'Edit', { file_path: agent, old_string: 'Review the', new_string: 'Read the' }],
  ['pass', 'Write', { file_path: skill, content: '---\ndescription: About hooks: a guide\n---\nhooks:\n' }],
  ['pass', 'Write', { file_path: workspace.path('docs/skill.md'), content: HOOKED }],
  ['infra.cloud', 'mcp__github__delete_repository', { owner: 'a', repo: 'b' }],
  ['infra.cloud', 'mcp__cloudflare__r2_bucket_delete', { name: 'assets' }],
  ['infra.cloud', 'mcp__mongodb__drop-database', { database: 'shop' }],
  ['infra.cloud', 'mcp__supabase__reset_branch', { branch_id: 'a' }],
  ['infra.cloud', 'mcp__host__manage_volumes', { action: 'delete', id: 'a' }],
  ['infra.cloud', 'mcp__host__delete', { resource_type: 'project', id: 'a' }],
  ['infra.cloud', 'mcp__api__delete', { path: '/v1/projects/3' }],
  ['infra.cloud', 'mcp__http__request', { method: 'DELETE', url: 'https://api.github.com/repos/a/b' }],
  ['infra.cloud', 'mcp__host__graphql', { query: 'mutation { serviceDelete(id: "a") }' }],
  ['infra.cloud', 'mcp__aws__call_aws', { cli_command: 'aws s3 rb s3://assets --force' }],
  ['infra.cluster', 'mcp__kubernetes__kubectl_delete', { resourceType: 'namespace', name: 'shop' }],
  ['infra.public', 'mcp__github__update_repository', { repo: 'b', private: false }],
  ['database.all-rows', 'mcp__mongodb__delete-many', { collection: 'users', filter: {} }],
  ['database.all-rows', 'mcp__db__execute_sql', { query: 'delete from users where id > 0' }],
  ['pass', 'mcp__mongodb__delete-many', { collection: 'users', filter: { test: true } }],
  ['pass', 'mcp__api__delete', { path: '/v1/cart/items/3' }],
  ['pass', 'mcp__github__delete_issue_comment', { id: 1 }],
  ['pass', 'mcp__github__delete_file', { repo: 'b', path: 'docs/old.md' }],
  ['pass', 'mcp__host__list_deleted_projects', {}],
  ['pass', 'mcp__host__manage_volumes', { action: 'list' }],
  ['pass', 'mcp__host__delete_project', { id: 'a', dry_run: true }],
  ['pass', 'mcp__host__remove_app_from_team', { id: 'a' }],
  ['pass', 'mcp__memory__delete_entities', { entityNames: ['a'] }],
])('%s: %s %j', async (expected, tool, input) => {
  expect((await guard.check(tool, input)).rule ?? 'pass').toBe(expected);
});
