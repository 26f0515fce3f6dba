import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { NativeGuard, NativePolicy } from '../binding.js';
import type { Policy } from '../index.js';
import { type Callback, dispatcher, keep } from './functions.js';
import { messageOf, native, validating } from './native.js';

/** Where a policy was read from. It survives a spread, so that the file stays protected from the agent. */
const FILE: unique symbol = Symbol('hookwall.file');

/** Says which file a policy is kept in. */
export const keptAt = (file: string, policy: Policy): Policy => Object.assign(policy, { [FILE]: resolve(file) });

/** Reads a policy from a JSON file, which may have comments. Relative paths in it start from its folder. */
export function loadPolicy(file: string): Policy {
  return validating(() => {
    try {
      if (/\.[cm]?[jt]s$/.test(file)) throw new Error('a policy file must be JSON, not code');
      const policy = native.parsePolicy(readFileSync(file, 'utf8'), dirname(resolve(file)));
      return typeof policy === 'object' ? keptAt(file, policy as Policy) : (policy as Policy);
    } catch (error) {
      throw new Error(`${file}: ${messageOf(error)}`);
    }
  });
}

/** The policy that `--policy` names, or else the default one. */
export function policyAt(file: string | undefined): Policy {
  const policy: unknown = file === undefined ? {} : loadPolicy(file);
  // Commands spread the policy, which would turn a list or a number into the default one.
  if (typeof policy !== 'object' || Array.isArray(policy)) throw new Error(`${file}: a policy must be an object`);
  return policy as Policy;
}

export function definedOnly(env: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined));
}

/** `onFunction` gives what stands for a function. */
function toJson(policy: unknown, onFunction: (callback: Callback, key: string) => unknown): string {
  return JSON.stringify(policy, (key, value) => {
    if (typeof value === 'function') return onFunction(value, key);
    if (Object.prototype.toString.call(value) === '[object RegExp]') return { regex: value.source, flags: value.flags };
    // JSON would turn these into null or {}, which would read as a key that was left out.
    const isLost = value instanceof Set || value instanceof Map || value instanceof Promise;
    if (isLost || (typeof value === 'number' && !Number.isFinite(value))) {
      throw new Error(`policy: ${key || 'it'} cannot be ${isLost ? `a ${value.constructor.name}` : value}`);
    }
    return value;
  });
}

/** A user's own policy, which is only data. */
export function dataOf(policy: Policy): string {
  return toJson(policy, (_, key) => {
    throw new Error(`policy: ${key} cannot be a function in a user's own policy`);
  });
}

function handOver(policy: Policy & { [FILE]?: string }, program: string | undefined): [NativePolicy, Callback[]] {
  const callbacks: Callback[] = [];
  const redis = policy?.counters?.redis;
  const send = redis && (require('./redis.js') as typeof import('./redis.js')).redisSender(redis);
  const source = send ? { ...policy, counters: { ...policy.counters, redis: send } } : policy;
  const json = toJson(source, (callback) => ({ $callback: callbacks.push(callback) - 1 }));
  const dispatch = callbacks.length > 0 ? dispatcher(new WeakRef(callbacks)) : undefined;
  return [{ json, file: policy?.[FILE], program, env: definedOnly(process.env), dispatch }, callbacks];
}

/** The command line passes `null` for `program`, since it works for whichever project it is run in. */
export function compile(policy: Policy, program: string | null = process.argv[1] ?? ''): NativeGuard {
  return validating(() => {
    const [source, callbacks] = handOver(policy, program ?? undefined);
    return keep(new native.NativeGuard(source), callbacks);
  });
}

export function replace(guard: NativeGuard, policy: Policy): void {
  validating(() => {
    const [source, callbacks] = handOver(policy, process.argv[1] ?? '');
    guard.update(source);
    keep(guard, callbacks);
  });
}
