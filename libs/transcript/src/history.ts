import { hash } from 'node:crypto';
import { TranscriptError } from './errors.js';
import { chainOf, requireSession, type StoredSession } from './sessions/lineage.js';
import type { Snapshot } from './store/snapshot.js';

export interface Scope {
  /** Only this session, without the sessions that it continues or that continue it. */
  alone?: boolean;
}

export function sessionsIn(snapshot: Snapshot, id: string, { alone }: Scope): StoredSession[] {
  const session = requireSession(snapshot, id);
  return alone ? [session] : chainOf(snapshot, session);
}

/** Stays the same while a conversation only grows. A rewind, a rewrite or another file in the store's place changes it. */
export function historyOf(snapshot: Snapshot, chain: StoredSession[]): string {
  const { id, started_at: startedAt } = chain[0]!;
  const rewinds = chain.reduce((sum, session) => sum + (session.rewind_count ?? 0), 0);
  const [firstRow] = snapshot.values('SELECT min(id) FROM messages WHERE session_id = ?', id);
  return hash('sha1', JSON.stringify([snapshot.file, id, startedAt, rewinds, firstRow])).slice(0, 12);
}

/** The position before the first row, which is the same in every history. */
export const START = -1;

export const cursorAt = (history: string, position: number): string =>
  position === START ? 'start' : `${history}-${position}`;

export function readCursor(cursor: string): { history?: string; position: number } {
  if (cursor === 'start') return { position: START };
  const [, history, position] = /^([\da-f]{12})-(\d{1,15})$/.exec(cursor) ?? [];
  if (history) return { history, position: Number(position) };
  throw new TranscriptError('bad_input', `"${cursor}" is not a cursor. Use one that a page gave, or "start".`);
}
