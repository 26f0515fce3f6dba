// The gate: a mod that runs inside Claude Code, and has the host redact each row before it joins the conversation.
// It is text, so that a bundler carries it along. Claude Code wants `$.x.y(…)` and `on("event", …)` spelled out.
import { basename, join, sep } from 'node:path';

/** How long a row waits for the host before its text is withheld. */
const TIMEOUT_MS = 8000;

/** Where the mod finds its guard. */
export interface GateAddress {
  socketPath: string;
  ticket: string;
  /** Where its own files are. */
  folder: string;
}

/** Each transport defines `ask`, which puts a request to the guard. */
const overSocket = ({ socketPath, ticket }: GateAddress): string => `
async function ask($, request) {
  const done = new AbortController();
  const late = $.clock.sleep(${TIMEOUT_MS}, { signal: done.signal }).then(() => ({ ok: false }), () => ({ ok: false }));
  const init = { method: "POST", body: JSON.stringify(request), socketPath: ${JSON.stringify(socketPath)} };
  const response = await Promise.race([$.http.fetch(${JSON.stringify(`http://localhost/${ticket}`)}, init), late]).finally(() => done.abort());
  if (!response.ok) throw new Error("the guard did not answer");
  return JSON.parse(response.text);
}
`;

/** Where no guard is found at first, the hooks get no hello, and so close the same routes more strictly. */
const throughProgram = (argv: string[], project?: string): string => `
const PROJECT = ${JSON.stringify(project ?? null)};
let opening;

async function send($, request, root) {
  const argv = ${JSON.stringify(argv)};
  const { exitCode, stdout } = await $.process.run(argv, { stdin: JSON.stringify({ ...request, root }) });
  if (exitCode !== 0) throw new Error("the guard did not answer");
  return JSON.parse(stdout);
}

// The session's first folder, if this plugin is for it and has a guard there.
async function open($) {
  const root = await $.session.cwd();
  if (PROJECT && root !== PROJECT && !root.startsWith(PROJECT + ${JSON.stringify(sep)})) return null;
  return send($, { kind: "row", content: [] }, root).then(() => root, () => null);
}

async function ask($, request) {
  opening ??= open($);
  const root = await opening;
  return root && send($, request, root);
}
`;

/** A program that puts its input to the guard, and prints the answer. */
const relay = ({ socketPath, ticket }: GateAddress): string => `
const fail = () => process.exit(1);
const address = ${JSON.stringify({ socketPath, path: `/${ticket}`, method: 'POST' })};
const print = (response) => (response.statusCode === 200 ? response.on("error", fail).pipe(process.stdout) : fail());
setTimeout(fail, ${TIMEOUT_MS}).unref();
process.stdin.pipe(require("node:http").request(address, print).on("error", fail));
`;

const source = (transport: string): string => `
const WITHHELD = "This text was withheld, since the guard did not answer and it may hold a secret [hookwall failure].";

// Four in five rows are the model's own or have no block, and each that is let in costs a trip to this thread.
const WITH_TEXT_FOR_THE_MODEL = { message: { type: /^(?!assistant$)/, content: { type: /^/ } } };

// A mod that a managed policy restricts is not shown the context.
let coverage = "restricted";

${transport}
// A call's result must stay one, with its id and whether it failed.
function withheld(content) {
  if (!Array.isArray(content)) return WITHHELD;
  return content.map((block) => (block.type === "tool_result" ? { ...block, content: WITHHELD } : { type: "text", text: WITHHELD }));
}

const holding = (e, content) => ({ ...e, message: { ...e.message, content } });

export function register(on) {
  let session;

  on("prompt.context", async ($, e, next) => {
    coverage = "full";
    return next(e);
  });

  on("prompt.submit", async ($, e, next) => {
    session = await $.session.id();
    await ask($, { kind: "hello", session, coverage }).catch(() => {});
    return next(e);
  });

  on("prompt.mention", async ($, e, next) => {
    const deny = await ask($, { kind: "mention", path: e.path, coverage });
    return deny ? { deny } : next(e);
  }).catch(() => ({ deny: WITHHELD }));

  on("session.append", WITH_TEXT_FOR_THE_MODEL, async ($, e, next) => {
    const { name, content } = e.message;
    const redacted = await ask($, { kind: "row", session, name, tool: e.origin?.tool, content }).catch(() => withheld(content));
    return next(redacted ? holding(e, redacted) : e);
  }).catch(($, e, next) => next(holding(e, withheld(e.message.content))));
}
`;

/** The files of a plugin, by their paths in its folder. */
function filesOf(name: string, transport: string): Record<string, string> {
  return {
    '.claude-plugin/plugin.json': JSON.stringify({ name }),
    'hooks/hooks.json': JSON.stringify({ modules: ['./gate.js'] }),
    'hooks/gate.js': source(transport),
  };
}

/** For an agent that `protect()` has set up. */
export const gateFiles = (address: GateAddress): Record<string, string> =>
  filesOf('hookwall-gate', overSocket(address));

/** The same where the mod cannot use the socket itself. */
export function relayedGateFiles(address: GateAddress): Record<string, string> {
  // A host that has Node built in would be started a second time. A bare name could be the project's own program.
  const argv = /^(node|bun)(\.exe)?$/i.test(basename(process.execPath))
    ? [process.execPath, join(address.folder, 'relay.cjs')]
    : [];
  return { ...filesOf('hookwall-gate', throughProgram(argv)), 'relay.cjs': relay(address) };
}

/** For Claude Code's own sessions: those in a project, or else all. */
export const pluginFiles = (name: string, launcher: string, project?: string): Record<string, string> =>
  filesOf(name, throughProgram(['node', launcher, 'claude', 'gate'], project));
