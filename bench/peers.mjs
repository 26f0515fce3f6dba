// The packages that do the same jobs. They are no dependencies of hookwall, so they go to a cache folder.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

const PRESET = '@secretlint/secretlint-rule-preset-recommend';
const VERSIONS = { 'cc-safety-net': '2.4.5', '@secretlint/core': '12.0.0', [PRESET]: '12.0.0' };

export function installPeers() {
  const folder = join(homedir(), '.cache/hookwall-peers');
  const path = (name) => join(folder, 'node_modules', name);
  const manifest = (name) => path(`${name}/package.json`);
  const installed = (name) => existsSync(manifest(name)) && JSON.parse(readFileSync(manifest(name), 'utf8')).version;
  if (Object.entries(VERSIONS).some(([name, version]) => installed(name) !== version)) {
    const packages = Object.entries(VERSIONS).map((entry) => entry.join('@'));
    mkdirSync(folder, { recursive: true });
    execFileSync('npm', ['install', '--silent', '--ignore-scripts', '--prefix', folder, ...packages]);
  }
  const load = (name) => import(pathToFileURL(createRequire(path('index.js')).resolve(name)));
  return {
    /** Real code and prose, which nothing was tuned to. */
    modules: path('.'),
    safetyNetApi: pathToFileURL(path('cc-safety-net/dist/api.js')).href,
    safetyNetCli: path('cc-safety-net/dist/bin/cc-safety-net.js'),
    async secretlint() {
      const [{ lintSource }, { creator }] = await Promise.all([load('@secretlint/core'), load(PRESET)]);
      const options = { config: { rules: [{ id: PRESET, rule: creator }] } };
      return (content) =>
        lintSource({ source: { content, filePath: 'out.txt', ext: '.txt', contentType: 'text' }, options });
    },
  };
}
