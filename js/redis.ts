// Sends the engine's scripts through the user's own client.
import type { Callback } from './functions.js';

type Method = (...words: unknown[]) => unknown;
type Client = { [Name in 'eval' | 'call' | 'sendCommand' | 'exec' | 'addCommand' | 'then']?: Method };

/** A script goes through `eval` where there is one: only that finds a cluster's node and adds a `keyPrefix`. */
export function redisSender(client: Client): Callback {
  const has = (name: keyof Client): boolean => typeof client[name] === 'function';
  const refuse = (what: string): Error =>
    new Error(`policy.counters.redis: expected a node-redis or ioredis client${what && `, not ${what}`}`);
  if (has('then')) throw refuse('a promise of one');
  if (has('exec') && (has('addCommand') || client.constructor?.name === 'Pipeline'))
    throw refuse('a pipeline or a transaction');
  if (client.constructor?.name === 'RedisLegacyClient') throw refuse('one in legacy mode');
  if (!has('call') && !has('sendCommand')) throw refuse('');

  return (argument) => {
    const command = argument as string[];
    const [, script, count, ...rest] = command;
    // ioredis has `call`, and node-redis has not.
    if (has('call')) return has('eval') ? client.eval?.(script, count, ...rest) : client.call?.(...command);
    const [keys, words] = [rest.slice(0, Number(count)), rest.slice(Number(count))];
    return has('eval') ? client.eval?.(script, { keys, arguments: words }) : client.sendCommand?.(command);
  };
}
