import type { AuditEntry, Entry } from './shapes.js';

/** A role's lease and its counters. Every number in the other tables is drawn from here, so none has gaps. */
export interface RoleRow {
  role: string;
  owner: string;
  epoch: number;
  boot: string;
  /** Names the lock that dies with the holder. Empty once released. */
  presence: string;
  expires: number;
  events: number;
  /** Every event up to here has had its turn. */
  spoken: number;
  publications: number;
  pending: number;
  answers: number;
  refused: number;
  audits: number;
  audit_head: string;
}

export interface EventRow extends Pick<Entry, 'kind' | 'id' | 'source' | 'task' | 'conversation' | 'text'> {
  role: string;
  seq: number;
  options: string;
  /** Of the content before masking, to tell a retry from a conflict. */
  digest: string;
  /** The first asking of the question that this asks, answers or withdraws. */
  question: number | null;
  /** 1 if it is to be passed over when its turn comes. */
  silent: number;
  /** The correction of this answer, or the withdrawal of this asking. */
  ended_by: number | null;
  created_at: string;
}

export interface Tables {
  lease_meta: { name: string; value: string };
  lease_roles: RoleRow;
  lease_participants: { role: string; owner: string; name: string; presence: string; ttl: number };
  lease_events: EventRow;
  lease_pending: { role: string; seq: number; task: string; wording: string };
  /** The audit row names the speaker, and its `events` fixes which answers were known. */
  lease_outlet: { role: string; seq: number; event: number; audit: number };
  lease_audit: AuditEntry & { role: string };
  lease_cursors: { role: string; reader: string; seq: number };
}

/** Oldest first; only ever append. `compact` is the backend's clause for a table stored in its primary key. */
export const migrations = (compact: string): string[] => [
  `CREATE TABLE lease_roles (
     role TEXT PRIMARY KEY, owner TEXT NOT NULL, epoch BIGINT NOT NULL, boot TEXT NOT NULL, presence TEXT NOT NULL,
     expires BIGINT NOT NULL, events BIGINT NOT NULL, spoken BIGINT NOT NULL, publications BIGINT NOT NULL,
     pending BIGINT NOT NULL, answers BIGINT NOT NULL, refused BIGINT NOT NULL, audits BIGINT NOT NULL,
     audit_head TEXT NOT NULL
   ) ${compact};
   CREATE TABLE lease_participants (
     role TEXT NOT NULL, owner TEXT NOT NULL, name TEXT NOT NULL, presence TEXT NOT NULL, ttl INTEGER NOT NULL,
     PRIMARY KEY (role, owner)
   ) ${compact};
   CREATE TABLE lease_events (
     role TEXT NOT NULL, seq BIGINT NOT NULL, silent INTEGER NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL,
     source TEXT NOT NULL, task TEXT NOT NULL, conversation TEXT NOT NULL, digest TEXT NOT NULL, question BIGINT,
     ended_by BIGINT, created_at TEXT NOT NULL, options TEXT NOT NULL, text TEXT NOT NULL,
     PRIMARY KEY (role, seq), UNIQUE (role, id, source)
   );
   CREATE INDEX lease_events_by_turn ON lease_events (role, silent, seq);
   CREATE INDEX lease_events_by_kind ON lease_events (role, kind, seq);
   CREATE INDEX lease_events_by_task ON lease_events (role, task, kind, seq);
   CREATE INDEX lease_events_by_question ON lease_events (role, question, kind, seq) WHERE question IS NOT NULL;
   CREATE TABLE lease_pending (
     role TEXT NOT NULL, seq BIGINT NOT NULL, task TEXT NOT NULL, wording TEXT NOT NULL,
     PRIMARY KEY (role, seq), UNIQUE (role, wording)
   ) ${compact};
   CREATE INDEX lease_pending_by_task ON lease_pending (role, task, seq);
   CREATE TABLE lease_outlet (
     role TEXT NOT NULL, seq BIGINT NOT NULL, event BIGINT NOT NULL, audit BIGINT NOT NULL,
     PRIMARY KEY (role, seq), UNIQUE (role, event)
   ) ${compact};
   CREATE TABLE lease_audit (
     role TEXT NOT NULL, seq BIGINT NOT NULL, action TEXT NOT NULL, actor TEXT NOT NULL, epoch BIGINT NOT NULL,
     events BIGINT NOT NULL, publications BIGINT NOT NULL, at TEXT NOT NULL, hash TEXT NOT NULL,
     PRIMARY KEY (role, seq)
   ) ${compact};
   CREATE TABLE lease_cursors (
     role TEXT NOT NULL, reader TEXT NOT NULL, seq BIGINT NOT NULL, PRIMARY KEY (role, reader)
   ) ${compact};`,
];

export const META_TABLE = 'CREATE TABLE IF NOT EXISTS lease_meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);';
