import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { NativeGuard } from '../binding.js';
import type { Policy } from '../index.js';
import { messageOf, native, validating } from './native.js';

type Callback = (argument: unknown) => unknown;
type Request = { callback: number; argument: unknown; awaited: boolean };
type RedisClient = { call?: (...command: string[]) => unknown; sendCommand?: (command: string[]) => unknown };

/** Where a policy was read from. It survives a spread, so that the file stays protected from the agent. */
const FILE: unique symbol = Symbol('hookwall.file');

/** Reads a policy from a JSON file, which may have comments. Relative paths in it start from its folder. */
export function loadPolicy(file: string): Policy {
  return validating(() => {
    try {
      if (/\.[cm]?[jt]s$/.test(file)) throw new Error('a policy file must be JSON, not code');
      const policy = native.parsePolicy(readFileSync(file, 'utf8'), dirname(resolve(file)));
      return typeof policy === 'object'
        ? Object.assign(policy as Policy, { [FILE]: resolve(file) })
        : (policy as Policy);
    } catch (error) {
      throw new Error(`${file}: ${messageOf(error)}`);
    }
  });
}

export function definedOnly(env: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined));
}

/** ioredis has `call`; node-redis has `sendCommand`. */
function redisSender(client: RedisClient): Callback {
  if (typeof client.call === 'function') return (command) => client.call?.(...(command as string[]));
  if (typeof client.sendCommand === 'function') return (command) => client.sendCommand?.(command as string[]);
  throw new Error('policy.counters.redis: expected a node-redis or ioredis client');
}

/** Only what can be an answer is passed on, so that a sink may return whatever its driver does. */
function answerOf(value: unknown): string {
  try {
    return `{"value":${JSON.stringify(value ?? null) ?? '{}'}}`;
  } catch {
    return '{"value":{}}';
  }
}

function dispatcher(callbacks: Callback[]): (request: Request) => Promise<string> {
  return async ({ callback, argument, awaited }) => {
    try {
      const value = await callbacks[callback]?.(argument);
      return awaited ? answerOf(value) : '';
    } catch (error) {
      if (!awaited) process.emitWarning(`hookwall: onEvent failed: ${messageOf(error)}`);
      return JSON.stringify({ error: messageOf(error) });
    }
  };
}

export function compile(policy: Policy & { [FILE]?: string }): NativeGuard {
  return validating(() => {
    const callbacks: Callback[] = [];
    const redis = policy?.counters?.redis;
    const source = redis ? { ...policy, counters: { ...policy.counters, redis: redisSender(redis) } } : policy;
    const json = JSON.stringify(source, (key, value) => {
      if (typeof value === 'function') return { $callback: callbacks.push(value) - 1 };
      if (Object.prototype.toString.call(value) === '[object RegExp]')
        return { regex: value.source, flags: value.flags };
      // JSON would turn these into null or {}, which would read as a key that was left out.
      if (
        value instanceof Set ||
        value instanceof Map ||
        value instanceof Promise ||
        (typeof value === 'number' && !Number.isFinite(value))
      ) {
        throw new Error(
          `policy: ${key || 'it'} cannot be ${typeof value === 'number' ? value : `a ${value.constructor.name}`}`,
        );
      }
      return value;
    });
    const dispatch = callbacks.length > 0 ? dispatcher(callbacks) : undefined;
    return new native.NativeGuard(json, policy?.[FILE], definedOnly(process.env), dispatch);
  });
}
