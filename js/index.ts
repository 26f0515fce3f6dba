export type * from '../index.js';
export { createGuard, type Guard, protect } from './guard.js';
export type { HookCallback, HookMatcher, Hooks } from './hooks.js';
export { loadPolicy } from './policy.js';
export type { AgentOptions, Protected } from './protect.js';
export {
  auditLog,
  blockDangerousCommands,
  blockPatterns,
  type CommonOptions,
  gateStop,
  protectSecrets,
  rateLimit,
  redactOutput,
  restrictNetwork,
  sandboxPaths,
  screenPrompts,
} from './single.js';
