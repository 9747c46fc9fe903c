import type { BodyCopy } from '../proxy/body.js';
import type { Capture } from './capture.js';

/** Captures as lines of text and one block of bytes, which cross to a thread far faster than objects do. */
export interface Batch {
  count: number;
  heads: string;
  bodies: Uint8Array<ArrayBuffer>;
}

type Measure = [kept: number, size: number, truncated: boolean];

/** All of a capture but its bodies. A list of values is written and parsed in half the time of an object. */
const headOf = (one: Capture) =>
  [
    one.id,
    one.at,
    one.upstream,
    one.method,
    one.path,
    one.status,
    one.latencyMs,
    one.outcome,
    one.requestHeaders,
    one.replyHeaders,
    { error: one.error, chaosRule: one.chaosRule, replayedFrom: one.replayedFrom, replaces: one.replaces },
  ] as const;

type Line = [ReturnType<typeof headOf>, Measure, Measure];

/** Flattens each capture as it comes. Objects that wait for their batch to fill keep the garbage collector busy. */
export class BatchBuilder {
  readonly #heads: string[] = [];
  readonly #bodies: Buffer[] = [];
  #bodyBytes = 0;
  /** Roughly, the bytes that it holds. */
  weight = 0;

  /** Gives the weight that it added. */
  add(capture: Capture): number {
    const { requestBody, replyBody } = capture;
    const head = JSON.stringify([headOf(capture), this.#put(requestBody), this.#put(replyBody)] satisfies Line);
    const weight = head.length + requestBody.bytes.length + replyBody.bytes.length;
    this.#heads.push(head);
    this.weight += weight;
    return weight;
  }

  build(): Batch {
    const bodies = Buffer.allocUnsafeSlow(this.#bodyBytes);
    let offset = 0;
    for (const bytes of this.#bodies) offset += bytes.copy(bodies, offset);
    return { count: this.#heads.length, heads: this.#heads.join('\n'), bodies };
  }

  #put({ bytes, size, truncated }: BodyCopy): Measure {
    if (bytes.length > 0) this.#bodies.push(bytes);
    this.#bodyBytes += bytes.length;
    return [bytes.length, size, truncated];
  }
}

/** One at a time, so that each is garbage before the next is made. */
export function* unpack({ heads, bodies }: Batch): Generator<Capture> {
  let offset = 0;
  function take([kept, size, truncated]: Measure): BodyCopy {
    offset += kept;
    return { bytes: Buffer.from(bodies.buffer, offset - kept, kept), size, truncated };
  }
  for (const line of heads === '' ? [] : heads.split('\n')) {
    const [head, request, reply] = JSON.parse(line) as Line;
    const [id, at, upstream, method, path, status, latencyMs, outcome, requestHeaders, replyHeaders, rare] = head;
    const [requestBody, replyBody] = [take(request), take(reply)];
    yield {
      id,
      at,
      upstream,
      method,
      path,
      status,
      latencyMs,
      outcome,
      requestHeaders,
      requestBody,
      replyHeaders,
      replyBody,
      ...rare,
    };
  }
}
