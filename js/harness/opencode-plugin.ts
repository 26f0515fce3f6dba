// The plugin that `hookwall init` gives OpenCode. One file serves versions 1 and 2, which each skip the other's part.

/** `launcher` is a path: from the plugin's folder, or absolute. */
export const openCodePlugin = (
  launcher: string,
): string => `// Written by \`hookwall init\`. It puts each tool call, and each result, to hookwall.
import { createRequire } from "node:module";

// Loaded late: OpenCode would skip a plugin that throws at start-up, and run unguarded.
const ask = async (format, name, event) => createRequire(import.meta.url)(${JSON.stringify(launcher)}).answer(format, name, JSON.parse(JSON.stringify(event)));

// A guard that fails answers with a text, whatever shape the result had.
function shaped(output) {
  if (typeof output === "string") throw new Error(output);
  return output;
}

async function server({ directory }) {
  const place = { cwd: directory, root: directory };
  return {
    "tool.execute.before": async (input, { args }) => {
      const answer = await ask("opencode-1", "tool.execute.before", { input: { ...input, args }, ...place });
      if (answer.decision) throw new Error(answer.reason);
      Object.assign(args, answer.input);
    },
    "tool.execute.after": async (input, output) => {
      if (!output) return;
      const answer = await ask("opencode-1", "tool.execute.after", { input: { args: {}, ...input }, output, ...place });
      if (answer.output) Object.assign(output, shaped(answer.output));
    },
  };
}

async function setup(ctx) {
  const place = { cwd: ctx.location.directory, root: ctx.location.directory };
  const questions = new Map();
  await ctx.tool.hook("execute.before", async (e) => {
    const answer = await ask("opencode-2", "execute.before", { ...e, ...place });
    if (answer.decision === "deny") throw new Error(answer.reason);
    if (answer.decision === "ask") questions.set(e.id, answer.reason);
    if (answer.input) e.input = answer.input;
  });
  await ctx.permission.hook("evaluate", (e) => {
    if (questions.has(e.source?.id) && e.effect !== "deny") Object.assign(e, { effect: "ask", message: questions.get(e.source.id) });
  });
  await ctx.tool.hook("execute.after", async (e) => {
    questions.delete(e.id);
    const error = e.error && { message: e.error.message ?? "" };
    const { output } = await ask("opencode-2", "execute.after", { ...e, error, ...place });
    if (output && error) e.error.message = output;
    else if (output) Object.assign(e.result, shaped(output));
  });
}

export default { id: "hookwall", server, setup };
`;
