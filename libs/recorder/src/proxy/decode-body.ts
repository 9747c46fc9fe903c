import { startOf } from './body.js';
import { headerTokens, type HeaderList } from './headers.js';

type Decoder = (bytes: Buffer, maxOutputLength: number) => Buffer;

/**
 * Undoes gzip, deflate and br on a copy, which may be truncated. A body that decodes to more than `limit` bytes is cut
 * to fit, and `onCut` is told. Gives undefined for an unknown coding or corrupt data.
 */
export function decodeBody(
  bytes: Buffer,
  headers: HeaderList,
  limit = 4 * 2 ** 20,
  onCut?: () => void,
): Buffer | undefined {
  let decoded = bytes;
  for (const coding of headerTokens(headers, 'content-encoding').reverse()) {
    if (coding === '' || coding === 'identity') continue;
    const decode = decoderFor(coding, decoded);
    if (!decode) return undefined;
    try {
      decoded = decodeWithin(decode, decoded, limit, onCut);
    } catch {
      return undefined;
    }
  }
  return startOf(decoded, limit);
}

function decoderFor(coding: string, sample: Buffer): Decoder | undefined {
  const zlib = process.getBuiltinModule('node:zlib');
  // Flushing instead of finishing is what accepts a truncated stream.
  const flushing = (decode: typeof zlib.unzipSync, finishFlush = zlib.constants.Z_SYNC_FLUSH): Decoder => {
    return (bytes, maxOutputLength) => decode(bytes, { finishFlush, maxOutputLength });
  };
  if (coding === 'gzip' || coding === 'x-gzip') return flushing(zlib.gunzipSync);
  if (coding === 'br') return flushing(zlib.brotliDecompressSync, zlib.constants.BROTLI_OPERATION_FLUSH);
  if (coding === 'deflate') return flushing(hasZlibHeader(sample) ? zlib.inflateSync : zlib.inflateRawSync);
  return undefined;
}

/** Some servers send "deflate" without its wrapper, and browsers accept that. */
function hasZlibHeader(bytes: Buffer): boolean {
  return bytes.length >= 2 && (bytes[0]! & 0x0f) === 8 && bytes.readUInt16BE() % 31 === 0;
}

/** zlib returns nothing when it overflows, so bisect for the longest start of the input that fits. */
function decodeWithin(decode: Decoder, bytes: Buffer, limit: number, onCut?: () => void): Buffer {
  let best: Buffer = Buffer.alloc(0);
  let fits = 0;
  let overflows = bytes.length + 1;
  for (let length = bytes.length; length > fits; length = (fits + overflows) >>> 1) {
    try {
      best = decode(bytes.subarray(0, length), limit);
      fits = length;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_BUFFER_TOO_LARGE') throw error;
      overflows = length;
      onCut?.();
    }
  }
  return best;
}
