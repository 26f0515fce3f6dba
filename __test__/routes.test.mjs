// Secrets in tools' output and input, through the real SDK.
import { existsSync } from 'node:fs';
import { createGuard } from 'hookwall';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { bash, call, delegate, read, write } from './support/calls.mjs';
import { appeared, guarded, HIDDEN, KEY, leaky, SETTINGS } from './support/leaks.mjs';
import { appTools, freshWorkspace, runSession } from './support/sessions.mjs';
import { madeUp } from './support/workspace.mjs';

describe('the output of a call that succeeds', () => {
  test('is redacted for Read, Grep, MCP tools and Bash, in a subagent too', async () => {
    const workspace = leaky();
    const { texts } = await guarded(workspace, {
      options: { mcpServers: appTools({ status: [{}, () => `using ${KEY}`] }) },
      steps: [
        read(workspace.path('app.log')),
        call('Grep', { pattern: 'started', path: 'app.log', output_mode: 'content' }),
        call('mcp__app__status', {}),
        delegate('look'),
        bash('cat app.log'),
      ],
      subagents: { look: [read(workspace.path('settings.yml')), 'seen'] },
    });
    expect(texts.map((text) => text.includes(HIDDEN))).toEqual([true, true, true, false, true, true]);
  });

  test('follows a value that the host adds, and a dotenv file that changes', async () => {
    const [added, rotated] = [madeUp('added', 12), madeUp('rotated')];
    const workspace = freshWorkspace({ 'app.log': `${added} ${rotated}\n` });
    const guard = createGuard();
    const learn = () => {
      guard.addSecret('LEASE', added);
      workspace.write({ '.env': `API_KEY=${rotated}\n` });
      return bash('cat app.log; exit 1');
    };
    const { texts } = await guarded(workspace, { steps: [bash('true'), learn] }, guard);
    expect(texts[1]).toContain(`[REDACTED:LEASE] ${HIDDEN}`);
  });

  test('is redacted when it is too large to be sent, and when its file is read', async () => {
    const workspace = leaky();
    const readSaved = (request) =>
      read(JSON.stringify(request.messages).match(/saved to: ([^\s\\]+)/)[1], { limit: 3 });
    const { texts } = await guarded(workspace, { steps: [bash('cat app.log; seq 20000; cat app.log'), readSaved] });
    expect(texts).toEqual([expect.stringContaining(HIDDEN), expect.stringContaining(HIDDEN)]);
  });

  test("is redacted when a background command's file is read", async () => {
    const workspace = leaky();
    const readOutput = async (request) => {
      await appeared(workspace, 'ended');
      return read(JSON.stringify(request.messages).match(/\/[^\s\\"]+\.output/)[0]);
    };
    const steps = [bash('cat app.log; touch ended', { run_in_background: true }), readOutput];
    expect((await guarded(workspace, { steps })).texts[1]).toContain(HIDDEN);
  });

  test("Monitor's lines are redacted, and the session goes on", async () => {
    const session = async (guard) => {
      const workspace = leaky();
      const wait = () => appeared(workspace, 'ended').then(() => bash('sleep 1'));
      const monitor = call('Monitor', { description: 'log', command: 'cat app.log; touch ended', timeout_ms: 20_000 });
      return runSession(workspace, guard, { steps: [monitor, wait, bash('echo next')] });
    };
    expect((await session()).sent).toContain(KEY);
    const { sent, texts } = await session(createGuard());
    expect(sent).not.toContain(KEY);
    expect(sent).toContain(`started with ${HIDDEN}`);
    expect(texts[2]).toContain('next');
  });
});

test('a known value is not sent out in a command, a URL or an MCP argument', async () => {
  const post = vi.fn();
  const workspace = leaky();
  const { rules } = await runSession(workspace, createGuard(), {
    options: { mcpServers: appTools({ post: [{ body: z.string() }, post] }) },
    steps: [
      bash(`echo ${KEY} > sent.txt`),
      call('mcp__app__post', { body: `https://example.com/?k=${KEY}` }),
      call('mcp__app__post', { body: btoa(`user:${KEY}`) }),
    ],
  });
  expect(rules).toEqual(Array(3).fill('secret.send'));
  expect(post).not.toHaveBeenCalled();
  expect(existsSync(workspace.path('sent.txt'))).toBe(false);
});

test('a placeholder is never written, over the secret or anywhere else', async () => {
  const workspace = leaky();
  const [file_path, shown] = [workspace.path('settings.yml'), SETTINGS.replace(KEY, HIDDEN)];
  const { rules } = await guarded(workspace, {
    steps: [
      read(file_path),
      write(file_path, shown),
      call('Edit', { file_path, old_string: 'mode: slow', new_string: `key: ${HIDDEN}` }),
      bash(`cat > settings.yml <<'EOF'\n${shown}EOF`),
      bash(`sed -i 's/^key: .*/key: ${HIDDEN}/' settings.yml`),
      bash(`echo 'key: ${HIDDEN}' > next.yml && mv next.yml settings.yml`),
      write(workspace.path('NOTES.md'), `The key shows as ${HIDDEN}.\n`),
    ],
  });
  expect(rules).toEqual([undefined, ...Array(6).fill('secret.placeholder')]);
  expect(workspace.read('settings.yml')).toBe(SETTINGS);
});
