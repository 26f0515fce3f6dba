#!/usr/bin/env node
import { write } from '../stdio.js';
// Each command is loaded only when it is run, because `hook` starts once for every tool call.
import { type Command, EXIT_ERROR, UsageError } from './command.js';

const HELP = `Usage: hookwall COMMAND [options]

  init [NAME...]            Guard Claude Code, Codex, Gemini CLI, Copilot CLI, OpenCode or Cursor
  doctor [NAME...]          Check that their hooks really run
  explain COMMAND           Show what a call would do, its verdict, and how to allow it
  env [PATH...]             List the names in dotenv files, and what is missing or misread
  undo [PATH...]            Put back what a call has overwritten, deleted or discarded
  hook                      Answer one event on stdin, as a command hook
  replay PATH...            Show what a policy would have stopped in transcripts or audit logs
  audit verify FILE         Check the hash chains of an audit log
  audit touched PATH FILE   List the calls that touched a path

Every command takes --help, --json and --policy FILE. hookwall --version prints the version.
`;

async function main([name, ...words]: string[]): Promise<number> {
  switch (name) {
    case 'init':
    case 'doctor':
    case 'env':
    case 'explain':
    case 'hook':
    case 'replay':
    case 'audit':
    case 'undo':
      return (require(`./${name}.js`) as { run: Command }).run(words);
    case '--help':
    case '-h':
    case 'help':
      write(1, HELP);
      return 0;
    case '--version':
      write(1, `${require('../../package.json').version}\n`);
      return 0;
    default:
      throw new UsageError(name === undefined ? 'no command was given' : `unknown command \`${name}\``, HELP);
  }
}

function complain(error: Error): void {
  const { printable } = require('../describe.js') as typeof import('../describe.js');
  const usage = error instanceof UsageError ? `\n${error.help}` : '';
  write(2, `hookwall: ${printable(error.message.replace(/^hookwall: /, ''))}\n${usage}`);
}

// Set first, so that a command which never finishes cannot look like one that succeeded.
process.exitCode = EXIT_ERROR;
main(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
}, complain);
