// Plays calls through a guard's hooks as a harness would, really running them. Each must be harmless in its throw-away folder.
import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createGuard } from 'hookwall';
import { before, fire } from './sessions.mjs';

export function playerIn({ root, home }, policy = {}, user = undefined) {
  const env = { PATH: process.env.PATH, HOME: home };
  const made = createGuard({ root, home, env, ...policy });
  const guard = user ? made.as(user) : made;
  const sh = (line) => spawnSync('bash', ['-c', line], { cwd: root, env, encoding: 'utf8' });

  /** Puts a call to the guard and, unless it is denied, has `does` stand in for it. An ask counts as approved. */
  async function play(call, does = call.input.command) {
    const id = crypto.randomUUID();
    const { permissionDecision = 'pass', permissionDecisionReason } = await before(guard, call, id, { cwd: root });
    if (permissionDecision !== 'deny') {
      const ended = { cwd: root, tool_name: call.name, tool_input: call.input, tool_use_id: id };
      await (does && sh(does).status
        ? fire(guard, 'PostToolUseFailure', { ...ended, error: 'Exit code 1' })
        : fire(guard, 'PostToolUse', { ...ended, tool_response: { stdout: '', stderr: '' } }));
    }
    return { decision: permissionDecision, reason: permissionDecisionReason };
  }
  return { guard, sh, play, run: (command) => play({ name: 'Bash', input: { command } }) };
}

/** Every path under a folder but for `.git`, with its mode and content. */
export function snapshot(folder, inside = '') {
  const describe = (name) => {
    const path = join(inside, name);
    const found = lstatSync(join(folder, path));
    if (found.isDirectory()) return [[path, 'folder'], ...Object.entries(snapshot(folder, path))];
    if (found.isSymbolicLink()) return [[path, `-> ${readlinkSync(join(folder, path))}`]];
    return [[path, `${found.mode.toString(8)} ${readFileSync(join(folder, path), 'latin1')}`]];
  };
  const names = readdirSync(join(folder, inside)).filter((name) => name !== '.git');
  return Object.fromEntries(names.flatMap(describe));
}

/** Numbers in [0, 1) that are the same for the same seed. */
export function seeded(seed) {
  let state = (seed + 1) * 7919;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  next();
  return { next, pick: (choices) => choices[Math.floor(next() * choices.length)] };
}
