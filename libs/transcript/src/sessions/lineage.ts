import { TranscriptError } from '../errors.js';
import { fieldsOf, parseJson } from '../json.js';
import type { Snapshot } from '../store/snapshot.js';

export type Relation = 'root' | 'continuation' | 'branch' | 'reset' | 'subagent';

export interface StoredSession {
  id: string;
  parent_session_id: string | null;
  source: string | null;
  title: string | null;
  model: string | null;
  model_config: string | null;
  cwd: string | null;
  started_at: number | null;
  ended_at: number | null;
  end_reason: string | null;
  rewind_count: number | null;
  archived: number | null;
  hidden: number | null;
}

const COLUMNS = [
  ...['id', 'parent_session_id', 'source', 'title', 'model', 'model_config', 'cwd', 'started_at', 'ended_at'],
  ...['end_reason', 'rewind_count', 'archived', 'hidden'],
];
const MARKERS = { _branched_from: 'branch', _reset_from: 'reset', _delegate_from: 'subagent' } as const;

/** SQL for the sessions that meet a condition, newest first. */
export const sessionsWhere = (snapshot: Snapshot, condition: string): string =>
  `SELECT ${snapshot.select('sessions', COLUMNS)} FROM sessions WHERE ${condition} ORDER BY started_at DESC, id DESC`;

export const findSession = (snapshot: Snapshot, id: string | null): StoredSession | undefined =>
  id === null ? undefined : snapshot.all<StoredSession>(sessionsWhere(snapshot, 'id = ?'), id)[0];

export function requireSession(snapshot: Snapshot, id: string): StoredSession {
  const session = findSession(snapshot, id);
  if (session) return session;
  throw new TranscriptError(
    'no_session',
    `${snapshot.path} has no session "${id}". List its sessions, or try another profile.`,
  );
}

export function relationOf(session: StoredSession, parent: StoredSession | undefined): Relation {
  if (!parent) return session.source === 'subagent' ? 'subagent' : 'root';
  const config = fieldsOf(parseJson(session.model_config));
  const wasCompressed = parent.end_reason === 'compression';
  // A continuation inherits its parent's markers, so there one counts only if it names the parent.
  for (const [marker, relation] of Object.entries(MARKERS))
    if (wasCompressed ? config[marker] === parent.id : config[marker]) return relation;
  if (parent.end_reason === 'branched') return 'branch';
  return wasCompressed && session.source !== 'tool' ? 'continuation' : 'subagent';
}

export function childrenOf(snapshot: Snapshot, parent: StoredSession): (StoredSession & { relation: Relation })[] {
  const sql = sessionsWhere(snapshot, `${snapshot.column('sessions', 'parent_session_id')} = ?`);
  return snapshot
    .all<StoredSession>(sql, parent.id)
    .map((child) => ({ ...child, relation: relationOf(child, parent) }));
}

export function continuationOf(snapshot: Snapshot, session: StoredSession): StoredSession | undefined {
  if (session.end_reason !== 'compression') return undefined;
  const all = childrenOf(snapshot, session).filter(({ relation }) => relation === 'continuation');
  return (
    all.find((child) => child.end_reason === 'compression') ?? all.find((child) => child.ended_at === null) ?? all[0]
  );
}

/** The conversation that a session belongs to, from its root to its newest continuation. */
export function chainOf(snapshot: Snapshot, session: StoredSession): StoredSession[] {
  const chain = [session];
  const isNew = (other: StoredSession | undefined): other is StoredSession =>
    other !== undefined && !chain.some(({ id }) => id === other.id);
  for (;;) {
    const parent = findSession(snapshot, chain[0]!.parent_session_id);
    if (!isNew(parent) || relationOf(chain[0]!, parent) !== 'continuation') break;
    chain.unshift(parent);
  }
  for (let next = continuationOf(snapshot, session); isNew(next); next = continuationOf(snapshot, next))
    chain.push(next);
  return chain;
}

export const idsOf = (sessions: StoredSession[]): string[] => sessions.map(({ id }) => id);
