// Run by trap.sh after a failed command. Its argument is the file that holds the command's output.
import { closeSync, ftruncateSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { buffer } from 'node:stream/consumers';

const TIMEOUT_MS = 20_000;

async function redactInPlace(file: string): Promise<void> {
  const [address, ticket = ''] = (process.env.HOOKWALL_TRAP ?? '').split(' ');
  const socket = connect({ path: `\0${address}`, signal: AbortSignal.timeout(TIMEOUT_MS) });
  const redacted = await buffer(socket.end(Buffer.concat([Buffer.from(ticket), readFileSync(file)])));
  if (redacted.length === 0) return;
  const output = openSync(file, 'r+');
  ftruncateSync(output);
  writeFileSync(output, redacted);
  closeSync(output);
}

void redactInPlace(process.argv[2] ?? '');
