import type { BodyCopy } from '../proxy/body.js';
import type { Capture } from './capture.js';

/** Captures as one text and one block of bytes, which cross to a thread far faster than objects do. */
export interface Batch {
  heads: string;
  bodies: Uint8Array<ArrayBuffer>;
}

type Measure = [kept: number, size: number, truncated: boolean];

export const weightOf = ({ requestBody, replyBody }: Capture): number =>
  requestBody.bytes.length + replyBody.bytes.length;

export function pack(captures: Capture[]): Batch {
  const bodies = new Uint8Array(captures.reduce((sum, capture) => sum + weightOf(capture), 0));
  let offset = 0;
  function put({ bytes, size, truncated }: BodyCopy): Measure {
    bodies.set(bytes, offset);
    offset += bytes.length;
    return [bytes.length, size, truncated];
  }
  const heads = captures.map((one) => ({ ...one, requestBody: put(one.requestBody), replyBody: put(one.replyBody) }));
  return { heads: JSON.stringify(heads), bodies };
}

export function unpack({ heads, bodies }: Batch): Capture[] {
  let offset = 0;
  function take([kept, size, truncated]: Measure): BodyCopy {
    offset += kept;
    return { bytes: Buffer.from(bodies.buffer, offset - kept, kept), size, truncated };
  }
  return (JSON.parse(heads) as (Capture & Record<'requestBody' | 'replyBody', Measure>)[]).map((head) =>
    Object.assign(head as Capture, { requestBody: take(head.requestBody), replyBody: take(head.replyBody) }),
  );
}
