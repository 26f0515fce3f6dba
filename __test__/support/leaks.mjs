// Sessions in a workspace whose ordinary files hold the value of API_KEY.
import { existsSync } from 'node:fs';
import { createGuard } from 'hookwall';
import { expect, vi } from 'vitest';
import { freshWorkspace, runSession } from './sessions.mjs';
import { madeUp } from './workspace.mjs';

export const KEY = madeUp('root');
export const HIDDEN = '[REDACTED:API_KEY]';
export const SETTINGS = `host: example.com\nretries: 1\nkey: ${KEY}\nmode: slow\n`;
export const project = { settingSources: ['project'] };
export const RESTRICTED = { managedSettings: { permissions: { deny: ['WebSearch'] } } };
export const MODS_OFF = { managedSettings: { allowManagedHooksOnly: true } };

export const leaky = (files) =>
  freshWorkspace({ 'app.log': `started with ${KEY}\n`, 'settings.yml': SETTINGS, ...files });

export const skill = (body) => `---\ndescription: a skill\nallowed-tools: Bash\n---\n${body}\n`;

/** Runs a session, by default under the default policy, and makes sure that the key did not reach the model. */
export async function guarded(workspace, agent, guard = createGuard()) {
  const run = await runSession(workspace, guard, agent);
  expect(run.sent).not.toContain(KEY);
  return run;
}

export const appeared = (workspace, name) =>
  vi.waitUntil(() => existsSync(workspace.path(name)), { timeout: 30_000, interval: 50 });
