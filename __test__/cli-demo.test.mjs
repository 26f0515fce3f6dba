import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

test('the demo shows each verdict, and keeps the key and the work', () => {
  const demo = fileURLToPath(new URL('../examples/demo.mjs', import.meta.url));
  const output = execFileSync(process.execPath, [demo], { encoding: 'utf8' });
  expect(output.match(/(?<=^ {2})(pass|ask|deny)/gm)).toEqual(['pass', 'deny', 'deny', 'pass', 'deny', 'pass']);
  expect(output).toContain('connecting with [REDACTED:API_KEY]');
  expect(output).toContain('never saw the key, and src/ is intact');
});
