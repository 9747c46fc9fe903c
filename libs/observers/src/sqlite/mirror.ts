import { closeSync, constants, fstatSync, ftruncateSync, openSync, readSync, writeSync } from 'node:fs';

/** Changes are tracked in blocks of this size, whatever the size of a page. */
export const BLOCK_BYTES = 4096;
const CHUNK_BYTES = 64 * BLOCK_BYTES;
const JOURNAL_FORMAT = { start: 18, end: 20, rollback: 1 };

/** Makes a private file equal to a database image, writing only what differs. Reports each such block first. */
export function updateMirror(path: string, image: Buffer, onChange: (block: number) => void): void {
  // An image comes with its log applied, and must not send SQLite looking for one.
  if (image.length > 0) image.fill(JOURNAL_FORMAT.rollback, JOURNAL_FORMAT.start, JOURNAL_FORMAT.end);
  const file = openSync(path, constants.O_RDWR);
  try {
    const end = Math.max(fstatSync(file).size, image.length);
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let start = 0; start < end; start += CHUNK_BYTES) {
      const old = buffer.subarray(0, readSync(file, buffer, 0, CHUNK_BYTES, start));
      const fresh = image.subarray(start, start + CHUNK_BYTES);
      if (old.equals(fresh)) continue;
      for (let at = 0; at < Math.max(old.length, fresh.length); at += BLOCK_BYTES) {
        const isSame = old.subarray(at, at + BLOCK_BYTES).equals(fresh.subarray(at, at + BLOCK_BYTES));
        if (!isSame) onChange((start + at) / BLOCK_BYTES);
      }
      for (let done = 0; done < fresh.length;) done += writeSync(file, fresh, done, fresh.length - done, start + done);
    }
    if (end > image.length) ftruncateSync(file, image.length);
  } finally {
    closeSync(file);
  }
}
