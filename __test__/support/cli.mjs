import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
export const shellCommand = (words) => [process.execPath, CLI, ...words].map(quoted).join(' ');

/** Runs the CLI in a workspace. With `terminal`, util-linux's `script` gives it one, and both streams are `stdout`. */
export function cliIn(workspace) {
  return (words, { input = '', env, terminal, cli = CLI } = {}) => {
    const [program, ...rest] = terminal
      ? ['script', '-qec', shellCommand(words), '/dev/null']
      : [process.execPath, cli, ...words];
    const { status, stdout, stderr } = spawnSync(program, rest, {
      cwd: workspace.root,
      env: { PATH: process.env.PATH, HOME: workspace.home, ...env },
      input,
      encoding: 'utf8',
      maxBuffer: 64 << 20,
    });
    return { status, stdout, stderr, json: () => JSON.parse(stdout) };
  };
}

export const hasTerminal = String(spawnSync('script', ['--version']).stdout).includes('util-linux');
