import { randomBytes } from 'node:crypto';
import type { Finding } from '@onceover/drift';
import type { HeaderList } from '../proxy/headers.js';
import type { Passage } from '../proxy/types.js';

/** A body as it is stored: decompressed, masked, and cut to `max_body_chars`. */
export interface StoredBody {
  text: string;
  /** Bytes on the wire. */
  size: number;
  /** Set for bytes that are not UTF-8. */
  encoding?: 'base64';
  /** `text` is not all of it. */
  cut?: boolean;
  /** Why none of it was kept. */
  omitted?: string;
}

export interface Message {
  headers: HeaderList;
  body: StoredBody;
}

/** One line of a list. It never holds a body. */
export interface TraceRow {
  id: string;
  at: string;
  /** An origin, such as `http://localhost:3000`. */
  upstream: string;
  method: string;
  /** With its query. */
  path: string;
  /** 0 if the client got no reply. */
  status: number;
  /** Until the reply's head. */
  latencyMs: number;
  outcome: Passage['outcome'] | 'open' | 'injected';
  /** It has findings that have not been accepted. */
  drifted: boolean;
  chaosRule: string | null;
  replayedFrom: string | null;
}

export interface Trace extends TraceRow {
  request: Message;
  response: Message;
  findings: Finding[];
  error?: string;
}

/** Ids sort by time, so this is below every id made from then on. */
export const firstIdAt = (time: number): string => `t${Math.max(0, time).toString(16).padStart(11, '0')}`;

const PROCESS_MARK = randomBytes(4).toString('hex');
let latest = { time: 0, start: '', count: 0 };

/** The time, a count within that millisecond, and 32 random bits for the process. */
export function newTraceId(time = Date.now()): string {
  if (time > latest.time) latest = { time, start: firstIdAt(time), count: 0 };
  else if (latest.count > 0xfff) return newTraceId(latest.time + 1);
  return latest.start + (latest.count++).toString(16).padStart(3, '0') + PROCESS_MARK;
}
