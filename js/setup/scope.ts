// Whose set-up a command means, and the files that it is made of.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, posix, relative } from 'node:path';
import { pluginFiles } from '../harness/gate-mod.js';
import type { Base, HookEvent } from '../harness/launcher.js';
import { openCodePlugin } from '../harness/opencode-plugin.js';
import { native, validating } from '../native.js';
import { definedOnly } from '../policy.js';

/** One harness, in one scope. */
export interface Registration {
  name: string;
  title: string;
  folder: string;
  file: string;
  isPlugin: boolean;
  isFound: boolean;
  isRegistered: boolean;
  faults: string[];
  trial: [command: string, event: HookEvent] | null;
  pluginTrial: [words: string[], event: HookEvent] | null;
  trustQuery: TrustQuery | null;
  hasGate: boolean;
  rootVariable: string | null;
  toDo: string | null;
  gaps: string[];
}

/** Requests to a harness's server, as lines of JSON. */
export interface TrustQuery {
  command: string;
  requests: { id?: number }[];
}

export interface HookRun {
  succeeded: boolean;
  stdout: string;
  complaint: string;
}

/** What is wrong, and what is only worth knowing. */
export interface Findings {
  faults: string[];
  notes: string[];
}

/** Texts, by their paths. */
export type Files = Record<string, string>;

const portable = (path: string): string => (process.platform === 'win32' ? path.replaceAll('\\', '/') : path);

export const textOf = (file: string): string | undefined => (existsSync(file) ? readFileSync(file, 'utf8') : undefined);

/** The nearest folder that is set up or is a repository's top, short of the home folder; else this one. */
function projectTop(): string {
  for (let folder = process.cwd(); folder !== homedir() && folder !== dirname(folder); folder = dirname(folder)) {
    if (['.hookwall', 'hookwall.json', '.git'].some((name) => existsSync(join(folder, name)))) return folder;
  }
  return process.cwd();
}

export class Scope implements Base {
  readonly root: string = projectTop();
  readonly isUser: boolean;
  readonly folder: string;
  readonly launcher: string;

  constructor(isUser: boolean) {
    // In the home folder, a project's settings are the user's.
    this.isUser = isUser || this.root === homedir();
    this.folder = this.isUser ? homedir() : this.root;
    this.launcher = join(this.folder, '.hookwall/hook.cjs');
  }

  get #native(): unknown {
    return { root: portable(this.root), home: portable(homedir()), isUser: this.isUser, env: definedOnly(process.env) };
  }

  /** Of all harnesses, if none is named. */
  survey(names: string[]): Registration[] {
    return validating(() => native.surveyHarnesses([...new Set(names)], this.#native)) as Registration[];
  }

  /** What a harness's file is to hold; nothing if it is to go. */
  registration({ name, file, isPlugin, isRegistered }: Registration, removes: boolean): string | undefined {
    const text = textOf(file);
    if (isPlugin && text !== undefined && !isRegistered && !removes)
      throw new Error(`${file} is there, and is not hookwall's`);
    if (removes && !isRegistered && (isPlugin || text === undefined)) return text;
    const launcher = this.isUser
      ? portable(this.launcher)
      : posix.normalize(portable(relative(dirname(file), this.launcher)));
    if (isPlugin) return removes ? undefined : openCodePlugin(launcher);
    try {
      return native.editSettings(name, this.#native, text ?? '', removes) ?? undefined;
    } catch (error) {
      throw new Error(`${file}: ${(error as Error).message}. Nothing was changed`);
    }
  }

  /** Reads what came of trying a harness. */
  diagnose({ name, hasGate }: Registration, hook: HookRun | null, trustReply: unknown): Findings {
    const trial = { hook, trustReply, gate: hasGate ? this.#gateName : null };
    return validating(() => native.diagnoseHarness(name, this.#native, trial));
  }

  get #gateName(): string {
    return this.isUser ? 'hookwall' : `hookwall-${createHash('sha256').update(this.root).digest('hex').slice(0, 8)}`;
  }

  /** The gate's plugin. It is kept in the user's home, since a project's own plugins do not load in a headless run. */
  gate({ hasGate, folder }: Registration): Files {
    if (!hasGate) return {};
    const plugin = this.#gateName;
    const files = Object.entries(pluginFiles(plugin, this.launcher, this.isUser ? undefined : this.root));
    return Object.fromEntries(files.map(([path, text]) => [join(folder, 'skills', plugin, path), text]));
  }

  /** A path as the user would write it. */
  show(path: string): string {
    const [inProject, inHome] = [relative(this.root, path), relative(homedir(), path)];
    if (!inProject.startsWith('..') && this.root !== homedir()) return inProject;
    return inHome.startsWith('..') ? path : join('~', inHome);
  }
}

export const launcherText = (): string => readFileSync(join(__dirname, '../harness/launcher.js'), 'utf8');
