import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { CHAOS_MOVES, type ChaosRule } from '@onceover/faults';
import { decodeBody } from '../proxy/decode-body.js';
import { withoutHeader, type HeaderList } from '../proxy/headers.js';
import { describeError, errorReply } from '../proxy/refusal.js';
import type { Exchange, Passage, PassOptions, Reply } from '../proxy/types.js';
import { NO_BODY, wholeCopy } from './capture.js';
import { readUnlessEndless } from './reply-start.js';

export type Injection = Omit<Passage, 'outcome'> & { outcome: Passage['outcome'] | 'injected' };

function refusalOf({ id, status, retryAfter, body }: ChaosRule): Reply {
  const headers: HeaderList = [['Content-Type', 'application/json']];
  if (retryAfter !== undefined) headers.push(['Retry-After', String(retryAfter)]);
  return { status, headers, body: Buffer.from(body ?? JSON.stringify({ error: 'onceover_chaos', rule: id, status })) };
}

/** The message is well framed and not compressed, so that it is the client's parser that meets the cut. */
function halfOf(reply: Reply): Reply {
  const decoded = decodeBody(reply.body, reply.headers);
  const body = decoded ?? reply.body;
  const headers = decoded ? withoutHeader(reply.headers, 'content-encoding') : reply.headers;
  return { ...reply, headers, body: body.subarray(0, body.length >> 1) };
}

/** Plays a rule's moves on one request. The result is what the client got. */
export async function inject(
  exchange: Exchange,
  rule: ChaosRule,
  options: PassOptions,
  limit: number,
): Promise<Injection> {
  const signal = exchange.over();
  const extraHeaders: HeaderList = [...(options.extraHeaders ?? []), ['X-Onceover-Chaos', rule.id]];
  const result: Injection = { requestBody: NO_BODY, outcome: 'injected' };
  const shown = (reply: Reply): Reply => {
    options.onReply?.(reply);
    result.reply = { ...reply, body: wholeCopy(reply.body, limit) };
    return { ...reply, headers: [...reply.headers, ...extraHeaders] };
  };
  try {
    result.requestBody = wholeCopy(await exchange.readBody(), limit);
    if (rule.fault !== 'slow_body' && rule.latencyMs > 0) await sleep(rule.latencyMs, undefined, { signal });
    let delivered!: Reply;
    let rest: IncomingMessage | undefined;
    const read = async (incoming: IncomingMessage): Promise<Buffer> => {
      const start = await readUnlessEndless(incoming);
      // The app is not cut off while the client is still there. What the client will not get is thrown away.
      rest = rule.fault === 'slow_body' ? start.rest : void start.rest?.resume();
      return start.body;
    };
    for (const move of CHAOS_MOVES[rule.fault]) {
      if (move === 'pass') return await exchange.pass({ ...options, extraHeaders });
      if (move === 'deliver') delivered = await exchange.deliver({ signal, read });
      else if (move === 'refuse') exchange.answer(shown(refusalOf(rule)));
      else if (move === 'truncate') exchange.answer(shown(halfOf(delivered)));
      else if (move === 'drip') await exchange.drip(shown(delivered), rule.latencyMs, rest);
      else if (move !== 'hang') exchange[move]();
      else if (!signal.aborted) await once(signal, 'abort');
    }
    if (rest && result.reply) result.reply.body.truncated = true;
    return result;
  } catch (error) {
    if (signal.aborted) return { ...result, outcome: 'client_aborted' };
    exchange.answer(errorReply(error, extraHeaders));
    return { ...result, outcome: 'upstream_failed', error: describeError(error) };
  }
}
