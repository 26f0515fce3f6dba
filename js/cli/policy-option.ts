import type { Policy } from '../../index.js';
import { loadPolicy } from '../policy.js';

/** The policy that `--policy` names, or else the default one. */
export function policyAt(file: string | undefined): Policy {
  const policy: unknown = file === undefined ? {} : loadPolicy(file);
  // Commands spread the policy, which would turn a list or a number into the default one.
  if (typeof policy !== 'object' || Array.isArray(policy)) throw new Error(`${file}: a policy must be an object`);
  return policy as Policy;
}

/** The project's folder, if the policy or Claude Code names one. */
export function rootOf(policy: Policy): string | undefined {
  return policy.root ?? (process.env.CLAUDE_PROJECT_DIR || undefined);
}
