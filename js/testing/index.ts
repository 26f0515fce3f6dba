export * from './events.js';
export { type GuardMatchers, matchers } from './matchers.js';
export { type HookRun, runHooks } from './run-hooks.js';
export { runScriptedAgent, type ScriptedAgent, type ScriptedRun } from './scripted-agent.js';
export {
  type CallResult,
  type ModelRequest,
  type Script,
  type ScriptedCall,
  type ScriptedModel,
  type Step,
  startScriptedModel,
  type Turn,
} from './scripted-model.js';
