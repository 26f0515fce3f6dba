// The gate: a mod that runs inside Claude Code, and has the host redact each row before it joins the conversation.
// It is text, so that a bundler carries it along. Claude Code wants `$.x.y(…)` and `on("event", …)` spelled out.

/** How long a row waits for the host before its text is withheld. */
const TIMEOUT_MS = 8000;

/** Where the mod finds its guard. */
export interface GateAddress {
  socketPath: string;
  ticket: string;
}

const source = ({ socketPath, ticket }: GateAddress): string => `
const WITHHELD = "This text was withheld, since the guard did not answer and it may hold a secret [hookwall failure].";

// A mod that a managed policy restricts is not shown the context.
let coverage = "restricted";

async function ask($, request) {
  const done = new AbortController();
  const late = $.clock.sleep(${TIMEOUT_MS}, { signal: done.signal }).then(() => ({ ok: false }), () => ({ ok: false }));
  const init = { method: "POST", body: JSON.stringify(request), socketPath: ${JSON.stringify(socketPath)} };
  const response = await Promise.race([$.http.fetch(${JSON.stringify(`http://localhost/${ticket}`)}, init), late]).finally(() => done.abort());
  if (!response.ok) throw new Error("the guard did not answer");
  return JSON.parse(response.text);
}

// A call's result must stay one, with its id and whether it failed.
function withheld(content) {
  if (!Array.isArray(content)) return WITHHELD;
  return content.map((block) => (block.type === "tool_result" ? { ...block, content: WITHHELD } : { type: "text", text: WITHHELD }));
}

const holding = (e, content) => ({ ...e, message: { ...e.message, content } });

export function register(on) {
  on("prompt.context", async ($, e, next) => {
    coverage = "full";
    return next(e);
  });

  on("prompt.submit", async ($, e, next) => {
    await ask($, { kind: "hello", session: await $.session.id(), coverage }).catch(() => {});
    return next(e);
  });

  on("prompt.mention", async ($, e, next) => {
    const deny = await ask($, { kind: "mention", path: e.path, coverage });
    return deny ? { deny } : next(e);
  }).catch(() => ({ deny: WITHHELD }));

  on("session.append", async ($, e, next) => {
    const { type, name, content } = e.message;
    if (type === "assistant" || !content?.length) return next(e);
    const redacted = await ask($, { kind: "row", name, tool: e.origin?.tool, content }).catch(() => withheld(content));
    return next(redacted ? holding(e, redacted) : e);
  }).catch(($, e, next) => next(holding(e, withheld(e.message.content))));
}
`;

/** The files of the plugin, by their paths in its folder. */
export function gateFiles(address: GateAddress): Record<string, string> {
  return {
    '.claude-plugin/plugin.json': JSON.stringify({ name: 'hookwall-gate' }),
    'hooks/hooks.json': JSON.stringify({ modules: ['./gate.js'] }),
    'hooks/gate.js': source(address),
  };
}
