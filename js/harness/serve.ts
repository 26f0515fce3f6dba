// A guard for one event. Launchers that earlier versions wrote call `answer` and `launch`, so those must stay as they are.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Policy } from '../../index.js';
import { native } from '../native.js';
import { compile, definedOnly, keptAt, policyAt } from '../policy.js';
import { exchange } from './exchange.js';
import type { Base, HookEvent } from './launcher.js';

export interface HookRequest {
  harness?: string;
  name: string;
  event: HookEvent;
  /** Where the launcher is, if one was run. */
  base?: Base;
  policyFile?: string;
}

/** A project's policy could switch the guards off or run a command, so the user's own hooks do not read it. */
export const policyFileOf = ({ folder, isUser }: Base): string =>
  join(folder, isUser ? '.hookwall' : '', 'hookwall.json');

export const spareFolder = (): string => join(homedir(), '.hookwall/runtime');

/** Where there is no file yet, the agent may not make one either. */
export function policyIn(base: Base): Policy {
  const file = policyFileOf(base);
  return existsSync(file) ? policyAt(file) : keptAt(file, {});
}

export async function answer({ harness, name, event, base, policyFile }: HookRequest): Promise<unknown> {
  const project = base?.isUser === false ? base.folder : undefined;
  const scope = {
    root: project ?? process.cwd(),
    home: homedir(),
    isUser: !!base?.isUser,
    env: definedOnly(process.env),
  };
  const sender = native.identifySender({
    harness: harness ?? null,
    name,
    fields: Object.keys(event),
    launched: !!base,
    scope,
  });
  if (sender.isRepeat) return {};
  const named = event.root ?? sender.root ?? (event.workspace_roots as unknown[] | undefined)?.[0];
  const root = project ?? (typeof named === 'string' ? named : undefined);
  const owner = base ?? (root === undefined ? undefined : { folder: root, isUser: false });
  const policy = policyFile === undefined && owner ? policyIn(owner) : policyAt(policyFile);
  const guard = compile({ ...policy, root: policy.root ?? root }, null);
  try {
    return await guard.answer(sender.format, name, event);
  } finally {
    // This also leaves the call for the process that gets its end.
    await guard.close();
  }
}

/** In a clone where `init` was never run, the first hook makes the spare that outlives `rm -rf node_modules`. */
function ensureSpare(): void {
  try {
    if (!existsSync(spareFolder()))
      (require('../setup/spare.js') as typeof import('../setup/spare.js')).keepSpare(spareFolder());
  } catch {
    // A home that cannot be written to is no reason to stop a call.
  }
}

export function launch(harness: string | undefined, given: string | undefined, base: Base): void {
  ensureSpare();
  exchange(given, (name, event) => answer({ harness, name, event, base })).then((code) => {
    process.exitCode = code;
  });
}
