import { utimesSync } from 'node:fs';
import { createGuard, redactOutput } from 'hookwall';
import { afterAll, expect, test } from 'vitest';
import { madeUp, makeWorkspace } from './support/workspace.mjs';

const workspace = makeWorkspace();
afterAll(workspace.remove);
const { root, home, key } = workspace;
const guard = createGuard({ root, home, env: { SERVICE_PASSWORD: 'maple-Trombone-4417-quartz' } });

async function rewritten(tool_response, hook = guard.hooks.PostToolUse[0].hooks[0]) {
  const output = await hook({
    hook_event_name: 'PostToolUse',
    session_id: 's',
    cwd: root,
    tool_name: 'Bash',
    tool_input: {},
    tool_use_id: 'a',
    tool_response,
  });
  return output.hookSpecificOutput?.updatedToolOutput;
}

test('values from dotenv files, stores and the environment are hidden, and ordinary ones are not', async () => {
  const text = [key, madeUp('api'), madeUp('aws', 40), 'maple-Trombone-4417-quartz', '3000 development postgres'].join(
    '\n',
  );
  expect((await guard.redact(text)).split('\n')).toEqual([
    '[REDACTED:API_KEY]',
    '[REDACTED:API_KEY]',
    '[REDACTED:aws_secret_access_key]',
    '[REDACTED:SERVICE_PASSWORD]',
    '3000 development postgres',
  ]);
});

test('a changed file is followed at once, and its old values stay hidden', async () => {
  await guard.redact('');
  workspace.write({ '.env.local': `\uFEFFexport NEW_TOKEN="${madeUp('new')}" # rotated\r\n` });
  expect(await guard.redact(`${madeUp('new')} ${madeUp('local')}`)).toBe('[REDACTED:NEW_TOKEN] [REDACTED:API_KEY]');
});

test('a dotenv file that appears deep in the tree is found', async () => {
  await guard.redact('');
  workspace.write({ 'apps/web/.env': `WEB_SECRET=${madeUp('web')}\n` });
  await expect.poll(() => guard.redact(madeUp('web')), { timeout: 60_000 }).toBe('[REDACTED:WEB_SECRET]');
});

test("one root's values are not another's", async () => {
  expect(await createGuard({ root: `${home}/Documents`, home }).redact(key)).toBe(key);
});

test('a response keeps its shape, and a clean one is not rewritten', async () => {
  const response = { stdout: `a ${key}`, stderr: '', interrupted: false, list: [1, null, { text: key }] };
  const hidden = {
    stdout: 'a [REDACTED:API_KEY]',
    stderr: '',
    interrupted: false,
    list: [1, null, { text: '[REDACTED:API_KEY]' }],
  };
  expect(JSON.stringify(await rewritten(response))).toBe(JSON.stringify(hidden));
  expect(await rewritten(response, redactOutput({ home }))).toEqual(hidden);
  expect(await rewritten({ stdout: 'clean', stderr: '', interrupted: false })).toBeUndefined();
});

test('an image is left alone', async () => {
  const data = Buffer.from(`image ${key}`).toString('base64');
  expect(await rewritten({ type: 'image', file: { base64: data } })).toBeUndefined();
  expect(await rewritten([{ type: 'image', data }])).toBeUndefined();
});

test('a large output is redacted too', async () => {
  const filler = 'an ordinary line\n'.repeat(200_000);
  expect((await rewritten({ stdout: filler + key })).stdout).toBe(`${filler}[REDACTED:API_KEY]`);
});

test("personal data and the user's own patterns are opt-in", async () => {
  const text = 'ann@mail.acme.io has EMP-1234';
  expect(await guard.redact(text)).toBe(text);
  const strict = createGuard({ root, home, redact: { pii: true, patterns: { employee: /EMP-\d+/ } } });
  expect(await strict.redact(text)).toBe('[REDACTED:email] has [REDACTED:employee]');
});

test('a reason never holds a secret', async () => {
  const { reason, effects } = await guard.check('Bash', { command: `sudo login ${key}` });
  expect(reason).toContain('[REDACTED:API_KEY]');
  expect(JSON.stringify(effects)).not.toContain(key);
});

test.each(['', 'a'])('a long text keeps every character, with pairs of surrogates after %j', async (start) => {
  const long = start + '🎉'.repeat(100_000);
  expect((await guard.redact(`${long} ${key}\0`)) === `${long} [REDACTED:API_KEY]\0`).toBe(true);
});

test('what is no text is refused', async () => {
  await expect(guard.redact(42)).rejects.toThrow(/string|text/i);
});

test('an output of many blocks keeps its shape, whatever its texts hold', async () => {
  const texts = ['', ']', '*', '"', 'a\0b', 'x'.repeat(9000), '日本語'];
  const block = (at, secret) => ({
    type: 'text',
    text: at % 1000 === 0 ? secret : texts[at % texts.length].slice(0, at % 97 === 0 ? 9000 : 5),
    ...JSON.parse('{ "__proto__": 1, "a\\u0000key": [[], {}, null, true, -1.5, 1e21] }'),
  });
  const response = (secret) => ({
    before: 'y'.repeat(70_000),
    content: Array.from({ length: 5000 }, (_, at) => block(at, secret)),
  });
  expect(JSON.stringify(await rewritten(response(key)))).toBe(JSON.stringify(response('[REDACTED:API_KEY]')));
  expect(await rewritten(response('plain'))).toBeUndefined();
});

test('a value is known after its file is rewritten with the same size and time', async () => {
  const write = (name) => {
    workspace.write({ '.env.test': `SAME_TOKEN=${madeUp(name)}\n` });
    utimesSync(workspace.path('.env.test'), 1e9 + 0.5, 1e9 + 0.5);
  };
  for (const name of ['first', 'later']) {
    write(name);
    expect(await guard.redact(madeUp(name))).toBe('[REDACTED:SAME_TOKEN]');
  }
});
