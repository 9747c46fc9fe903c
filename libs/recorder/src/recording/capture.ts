import type { BodyCopy } from '../proxy/body.js';
import type { HeaderList } from '../proxy/headers.js';
import type { Settings } from '../store/settings.js';
import type { Trace } from '../store/trace.js';

/** An exchange as it was on the wire, secrets and all. It exists only in memory. */
export interface Capture extends Pick<
  Trace,
  'id' | 'upstream' | 'method' | 'path' | 'status' | 'latencyMs' | 'outcome'
> {
  at: number;
  requestHeaders: HeaderList;
  requestBody: BodyCopy;
  replyHeaders: HeaderList;
  replyBody: BodyCopy;
  error?: string;
  chaosRule?: string;
  replayedFrom?: string;
  /** It takes the place of the trace that was stored while it was still open. */
  replaces?: boolean;
}

export const wholeCopy = (bytes: Buffer, limit = Infinity): BodyCopy => ({
  bytes: bytes.length > limit ? Buffer.from(bytes.subarray(0, limit)) : bytes,
  size: bytes.length,
  truncated: bytes.length > limit,
});

export const NO_BODY = wholeCopy(Buffer.alloc(0));

/** Masking looks this far past the cut, so that a secret across the cut is still recognised. */
export const CUT_MARGIN = 4096;

/** How much of a body is looked at: 64 KiB for its shape, or more if more is to be stored. */
export const copyLimitFor = ({ max_body_chars }: Settings): number =>
  Math.max(64 * 1024, 3 * max_body_chars + CUT_MARGIN);
