// toDeny, toAsk and toPass, in the form that `expect.extend` takes in both jest and vitest.
import { inspect } from 'node:util';
import type {} from 'expect';
import type { Decision, Verdict } from '../../index.js';
import { describeEffect, describeFinding, printable, section } from '../describe.js';
import { native } from '../native.js';
import { eventBehind, verdictBehind } from './origins.js';
import { type AnyEvent, isMisspelling, isObject, type Reading, readOutput } from './reading.js';
import type { HookRun } from './run-hooks.js';

export interface GuardMatchers<Result> {
  /** The call is denied, or the prompt or stop is blocked. `expected` is a rule id, or text or a regex in the reason. */
  toDeny(expected?: string | RegExp): Result;
  /** The call needs approval. `expected` is a rule id, or text or a regex in the reason. */
  toAsk(expected?: string | RegExp): Result;
  /** Nothing objects. `expected` is text or a regex in the context for the model, or a rule that a verdict waived. */
  toPass(expected?: string | RegExp): Result;
}

declare global {
  // vitest's assertions extend this interface, as do those of @types/jest.
  namespace jest {
    interface Matchers<R> extends GuardMatchers<R> {}
  }
}

// For the `expect` of @jest/globals. Where jest is not installed, this is skipped without an error.
declare module 'expect' {
  interface Matchers<R> extends GuardMatchers<R> {}
}

type Matcher = (
  this: { isNot?: boolean | undefined },
  received: unknown,
  expected?: string | RegExp,
) => { pass: boolean; message: () => string };

interface Subject extends Reading {
  /** The texts in which the expected one is looked for. */
  texts: (string | undefined)[];
  /** The ids of the rules that decided or were waived. None if hookwall had no part in it. */
  rules: string[];
  verdicts: () => (Verdict | undefined)[];
}

const ANSWERED_EVENTS = `PreToolUse PreSkillShellCommand PostToolUse PostToolUseFailure PostToolBatch PermissionRequest
  UserPromptSubmit UserPromptExpansion SessionStart Stop SubagentStop Notification`.split(/\s+/);

const isVerdict = (value: unknown): value is Verdict => isObject(value) && Array.isArray(value.findings);
const isRun = (value: unknown): value is HookRun => isObject(value) && Array.isArray(value.outputs);

/** An output by itself is read as one for the event that it names, spelled as the SDK needs it. */
function presumedEvent(output: unknown): AnyEvent {
  const named = isObject(output) && isObject(output.hookSpecificOutput) && output.hookSpecificOutput.hookEventName;
  if (typeof named !== 'string') return { hook_event_name: 'PreToolUse' };
  return { hook_event_name: ANSWERED_EVENTS.find((event) => isMisspelling(named, event)) ?? named };
}

function subjectOf(received: unknown): Subject {
  if (isVerdict(received)) {
    const { decision, reason, findings, waived, context } = received;
    const deciding = findings.filter((finding) => finding.decision === decision);
    const texts = decision === 'pass' ? [...waived, context] : deciding.flatMap((one) => [one.rule, one.reason]);
    const rules = decision === 'pass' ? waived : deciding.map((finding) => finding.rule);
    return { decision, reason, texts, rules, problems: [], verdicts: () => [received] };
  }
  const reading = isRun(received) ? received : readOutput(received, eventBehind(received) ?? presumedEvent(received));
  const outputs = isRun(received) ? received.outputs : [received];
  const texts = [reading.reason, reading.decision === 'deny' ? undefined : reading.additionalContext];
  const rules = [...(reading.reason ?? '').matchAll(/\[hookwall (.+?)\]/g)].map(([, id = '']) => id);
  return { ...reading, texts, rules, verdicts: () => outputs.map(verdictBehind) };
}

function report(subject: Subject, received: unknown): string[] {
  const verdicts = subject.verdicts().filter((verdict) => verdict !== undefined);
  const findings = verdicts.flatMap((verdict) => verdict.findings);
  const isReasonShown = findings.some((finding) => subject.reason?.startsWith(finding.reason));
  const outputs = isRun(received) ? received.outputs : [received];
  return [
    ...section('Mistakes that the SDK would not report', subject.problems),
    ...section('Reason', subject.reason && !isReasonShown ? [printable(subject.reason)] : []),
    ...section('Findings', findings.map(describeFinding)),
    ...section('Waived', [...new Set(verdicts.flatMap((verdict) => verdict.waived))]),
    ...section('Effects', [...new Set(verdicts.flatMap((verdict) => verdict.effects.map(describeEffect)))]),
    ...section('Output', verdicts.length > 0 ? [] : outputs.map((output) => inspect(output, { depth: 4 }))),
    ...(outputs.length === 0 ? ['', 'No hook matched the event.'] : []),
  ];
}

/** Text that reads as a rule's id, or that starts the id of a rule at hand, must be a whole id or family. */
function meets({ texts, rules, decision }: Subject, expected: string | RegExp): boolean {
  if (typeof expected !== 'string') return texts.some((text) => text !== undefined && text.search(expected) >= 0);
  if (rules.some((id) => id === expected || id.startsWith(`${expected}.`))) return true;
  const isId =
    /^[a-z]\w*(-\w+)+$/.test(expected) ||
    (expected.includes('.') && native.isRuleName(expected)) ||
    rules.some((id) => id.includes(expected));
  // Someone else's reason names no rule, and context is no reason.
  const isJudgedById = isId && rules.length > 0;
  const searched = isJudgedById ? (decision === 'pass' ? texts.slice(-1) : []) : texts;
  return searched.some((text) => text?.includes(expected));
}

function matcher(wanted: Decision): Matcher {
  return function (received, expected) {
    if (isObject(received) && typeof received.then === 'function') {
      throw new TypeError('Received a promise. Await it, or use `await expect(...).resolves`.');
    }
    const subject = subjectOf(received);
    const isDecided = subject.decision === wanted || (wanted === 'pass' && subject.decision === 'allow');
    const isMet = isDecided && (expected === undefined || meets(subject, expected));
    const isFaulty = subject.problems.length > 0;
    const claim = `${this.isNot ? 'anything but ' : ''}${wanted}${expected ? ` with ${inspect(expected)}` : ''}`;
    const outcome = isFaulty
      ? `the hooks are faulty, and the SDK would ${subject.decision}`
      : `got ${subject.decision}`;
    return {
      // A faulty hook fails the test under `.not` too.
      pass: isFaulty ? Boolean(this.isNot) : isMet,
      message: (): string => [`Expected ${claim}, but ${outcome}.`, ...report(subject, received)].join('\n'),
    };
  };
}

/** For `expect.extend()`. They take a hook's output, the result of `runHooks()`, or a verdict of `guard.check()`. */
export const matchers: Record<keyof GuardMatchers<void>, Matcher> = {
  toDeny: matcher('deny'),
  toAsk: matcher('ask'),
  toPass: matcher('pass'),
};
