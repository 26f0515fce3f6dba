// What the SDK makes of one hook's output, and what in it the SDK would pass over in silence.
import { inspect } from 'node:util';

/** Any event of the SDK. */
export interface AnyEvent {
  hook_event_name: string;
  tool_name?: string;
  tool_response?: unknown;
}

/** In order of precedence, the weakest first. */
export const DECISIONS = ['pass', 'allow', 'ask', 'defer', 'deny'] as const;

export interface Reading {
  /** `deny` also stands for a blocked prompt, a refused stop and an ended turn. */
  decision: (typeof DECISIONS)[number];
  reason?: string;
  updatedInput?: Record<string, unknown>;
  updatedToolOutput?: unknown;
  additionalContext?: string;
  /** Mistakes that the SDK would not report. */
  problems: string[];
  /** Whether the SDK counts the hook as failed, and so drops all of its output. */
  failed?: boolean;
}

type Fields = Record<string, unknown>;

const TOP_LEVEL = { continue: 'boolean', stopReason: 'string', reason: 'string', systemMessage: 'string' };
const SPECIFIC = { permissionDecisionReason: 'string', additionalContext: 'string', updatedInput: 'object' };
const SPECIFIC_KEYS = ['hookEventName', 'permissionDecision', 'updatedToolOutput', ...Object.keys(SPECIFIC)];
const REQUIRED_IN_OUTPUT: Record<string, string[]> = {
  Bash: ['stdout', 'stderr', 'interrupted'],
  Read: ['type', 'file'],
};

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether `given` differs from `right` only in case or underscores. */
export function isMisspelling(given: string, right: string): boolean {
  return given !== right && given.replaceAll('_', '').toLowerCase() === right.toLowerCase();
}

const isBeforeCall = (name: string): boolean => name === 'PreToolUse' || name === 'PreSkillShellCommand';

function wrongTypes(fields: Fields, types: Record<string, string>): string[] {
  return Object.entries(fields).flatMap(([key, value]) => {
    if (value === null && (key in types || key === 'hookSpecificOutput')) return [`${key} is null; leave it out`];
    const isWrong = value !== undefined && key in types && typeof value !== types[key];
    return isWrong ? [`${key} must be of type ${types[key]}, not ${inspect(value)}`] : [];
  });
}

function wrongChoice(key: string, value: unknown, choices: readonly unknown[]): string[] {
  return value === undefined || choices.includes(value)
    ? []
    : [`${key} is ${inspect(value)}, not ${choices.join(' or ')}`];
}

/** The mistakes for which the SDK drops the whole output. */
function invalidities(output: Fields, name: string): string[] {
  const specific = output.hookSpecificOutput;
  const found = [...wrongTypes(output, TOP_LEVEL), ...wrongChoice('decision', output.decision, ['block', 'approve'])];
  try {
    JSON.stringify(output);
  } catch {
    found.push('it cannot be written as JSON');
  }
  if (specific === undefined || specific === null) return found;
  if (!isObject(specific)) return [...found, 'hookSpecificOutput must be an object'];
  if (specific.hookEventName !== name) found.push(`hookEventName is ${inspect(specific.hookEventName)}, not '${name}'`);
  if (name === 'PermissionRequest') {
    const behavior = isObject(specific.decision) ? specific.decision.behavior : undefined;
    found.push(...wrongChoice('hookSpecificOutput.decision.behavior', behavior ?? null, ['allow', 'deny']));
  }
  const decision = wrongChoice('permissionDecision', specific.permissionDecision, DECISIONS.slice(1));
  return [...found, ...wrongTypes(specific, SPECIFIC), ...decision];
}

/** The fields that the SDK accepts and then does nothing with. */
function ignoredFields(output: Fields, specific: Fields, name: string): string[] {
  const misspelled = (fields: Fields, keys: string[]): string[] =>
    Object.keys(fields).flatMap((given) =>
      keys.filter((key) => isMisspelling(given, key)).map((key) => `${given} is ignored; write ${key}`),
    );
  const misplaced = SPECIFIC_KEYS.filter((key) => output[key] !== undefined);
  const foreign = [
    ...(isBeforeCall(name) ? [] : ['permissionDecision', 'updatedInput']),
    ...(name === 'PostToolUse' ? [] : ['updatedToolOutput']),
  ].filter((key) => specific[key] !== undefined);
  return [
    ...misspelled(output, ['hookSpecificOutput', ...Object.keys(TOP_LEVEL), ...SPECIFIC_KEYS]),
    ...misspelled(specific, SPECIFIC_KEYS),
    ...misplaced.map((key) => `${key} is ignored at the top level; put it in hookSpecificOutput`),
    ...foreign.map((key) => `${key} is ignored on ${name}`),
  ];
}

/** Why the model would get the original output after all. */
function unusableRewrite(specific: Fields, { tool_name: tool, tool_response: original }: AnyEvent): string | undefined {
  if (tool === undefined || tool.startsWith('mcp__')) return undefined;
  if (specific.updatedMCPToolOutput !== undefined) return `updatedMCPToolOutput is ignored for ${tool}`;
  const rewrite = specific.updatedToolOutput;
  if (rewrite === undefined || !isObject(original)) return undefined;
  if (!isObject(rewrite)) return `updatedToolOutput is ignored unless it has the shape of ${tool}'s tool_response`;
  const nulled = Object.keys(rewrite).filter((key) => rewrite[key] === null && original[key] !== null);
  const lacking = [...(REQUIRED_IN_OUTPUT[tool] ?? []).filter((key) => rewrite[key] === undefined), ...nulled];
  return lacking.length > 0 ? `updatedToolOutput is ignored, since it lacks ${lacking.join(' and ')}` : undefined;
}

function decide(output: Fields, specific: Fields, name: string): [decision: unknown, reason?: unknown] {
  if (isBeforeCall(name) && specific.permissionDecision) {
    return [specific.permissionDecision, specific.permissionDecisionReason];
  }
  if (name === 'PermissionRequest' && isObject(specific.decision)) {
    return [specific.decision.behavior, specific.decision.message];
  }
  // After one call, a block only adds its reason: the output still goes to the model.
  if (output.decision === 'block' && !name.startsWith('PostToolUse')) return ['deny', output.reason];
  if (output.decision === 'approve' && isBeforeCall(name)) return ['allow', output.reason];
  const endsInTime = /^(PostToolUse|PostToolBatch|UserPrompt.*)$/.test(name);
  return output.continue === false && endsInTime ? ['deny', output.stopReason] : ['pass'];
}

export function failure(why: string[]): Reading {
  return { decision: 'pass', failed: true, problems: why.map((one) => `The SDK drops this hook's output: ${one}`) };
}

export function readOutput(output: unknown, event: AnyEvent): Reading {
  const name = event.hook_event_name;
  if (!isObject(output)) return failure([`it is ${inspect(output)}; return {} for no objection`]);
  if (output.async === true) return { decision: 'pass', problems: ['With async: true, the output is ignored'] };
  const invalid = invalidities(output, name);
  if (invalid.length > 0) return failure(invalid);

  const specific = (output.hookSpecificOutput ?? {}) as Fields;
  const [decision, reason] = decide(output, specific, name);
  const problems = ignoredFields(output, specific, name);
  const unusable = name === 'PostToolUse' ? unusableRewrite(specific, event) : undefined;
  if (unusable) problems.push(unusable);
  if (output.continue === false && decision !== 'deny' && isBeforeCall(name)) {
    problems.push(`On ${name}, continue: false ends the turn only after the tool has run; deny the call too`);
  }
  const rewrite = specific.updatedToolOutput ?? specific.updatedMCPToolOutput;
  return {
    decision,
    reason,
    updatedInput: isBeforeCall(name) ? specific.updatedInput : undefined,
    updatedToolOutput: name === 'PostToolUse' && !unusable ? rewrite : undefined,
    additionalContext: specific.additionalContext,
    problems,
  } as Reading;
}
