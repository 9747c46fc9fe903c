import type { Readable } from 'node:stream';

const BUFFER_LIMIT_MIB = 256;

/** The first wire bytes of a body. `size` counts all that went by. */
export interface BodyCopy {
  bytes: Buffer;
  size: number;
  truncated: boolean;
}

export const startOf = (bytes: Buffer, limit: number): Buffer =>
  bytes.length > limit ? bytes.subarray(0, limit) : bytes;

export class BodyCopier {
  readonly #chunks: Buffer[] = [];
  /** It may be lowered until the first chunk. */
  limit: number;
  size = 0;

  constructor(limit: number) {
    this.limit = limit;
  }

  readonly add = (chunk: Buffer): void => {
    const room = this.limit - this.size;
    // A slice would keep its whole chunk in memory for as long as the stream lasts.
    if (room > 0) this.#chunks.push(chunk.length > room ? Buffer.from(chunk.subarray(0, room)) : chunk);
    this.size += chunk.length;
  };

  copy(): BodyCopy {
    const bytes = this.#chunks.length === 1 ? this.#chunks[0]! : Buffer.concat(this.#chunks);
    return { bytes, size: this.size, truncated: this.size > bytes.length };
  }
}

/** Rejects if the body is cut short or too large to hold. */
export async function bufferBody(stream: Readable): Promise<Buffer> {
  const copier = new BodyCopier(BUFFER_LIMIT_MIB * 2 ** 20);
  for await (const chunk of stream) {
    copier.add(chunk);
    if (copier.size > BUFFER_LIMIT_MIB * 2 ** 20) {
      throw new Error(`The body is over ${BUFFER_LIMIT_MIB} MiB, the most that the proxy buffers.`);
    }
  }
  return copier.copy().bytes;
}
