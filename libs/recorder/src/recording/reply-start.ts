import type { IncomingMessage } from 'node:http';
import { bufferBody } from '../proxy/body.js';

const STREAM = { afterMs: 2000, afterBytes: 16 * 2 ** 20 };

/** A reply's body, or what came of it before it proved to be a stream. A stream is left paused, with the rest unread. */
export function readUnlessEndless(incoming: IncomingMessage): Promise<{ body: Buffer; rest?: IncomingMessage }> {
  if (incoming.headers['content-length'] !== undefined) return bufferBody(incoming).then((body) => ({ body }));
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    function finish(rest?: IncomingMessage): void {
      clearTimeout(timer);
      rest?.pause().off('data', keep);
      resolve({ body: Buffer.concat(chunks.splice(0)), rest });
    }
    function keep(chunk: Buffer): void {
      chunks.push(chunk);
      if ((size += chunk.length) > STREAM.afterBytes) finish(incoming);
    }
    const timer = setTimeout(finish, STREAM.afterMs, incoming).unref();
    incoming.on('data', keep).on('end', finish).on('error', reject);
  });
}
