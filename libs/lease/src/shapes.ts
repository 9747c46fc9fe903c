import * as v from 'valibot';

/** What the coordinator gives back, as schemas. This file loads no database driver. */

export const TokenSchema = v.object({ role: v.string(), owner: v.string(), epoch: v.number() });
export type Token = v.InferOutput<typeof TokenSchema>;

export const EntrySchema = v.object({
  kind: v.picklist(['update', 'question', 'answer', 'withdrawal']),
  id: v.string(),
  /** Who reported, answered or withdrew. */
  source: v.string(),
  task: v.string(),
  conversation: v.string(),
  text: v.string(),
  options: v.array(v.string()),
  createdAt: v.string(),
  /** What an answer or a withdrawal settles. */
  question: v.optional(v.object({ id: v.string(), source: v.string(), text: v.string() })),
});
export type Entry = v.InferOutput<typeof EntrySchema>;

export const PublicationSchema = v.object({
  seq: v.number(),
  speaker: v.string(),
  epoch: v.number(),
  publishedAt: v.string(),
  ...EntrySchema.entries,
  /** The task's latest answers as they stood at that moment, oldest first. */
  knownAnswers: v.array(EntrySchema),
});
export type Publication = v.InferOutput<typeof PublicationSchema>;

export const ReceiptSchema = v.object({ id: v.string(), duplicate: v.boolean() });
export type Receipt = v.InferOutput<typeof ReceiptSchema>;

export const ReportReceiptSchema = v.object({
  ...ReceiptSchema.entries,
  /** The pending question that this one repeats. They share one publication and one answer. */
  sameAs: v.optional(v.object({ id: v.string(), source: v.string() })),
  /** Null while nobody holds the role: the report is safe, and waits. */
  speaker: v.nullable(v.string()),
});
export type ReportReceipt = v.InferOutput<typeof ReportReceiptSchema>;

export const OutcomeSchema = v.object({
  state: v.picklist(['pending', 'answered', 'withdrawn']),
  answer: v.optional(EntrySchema),
});
export type Outcome = v.InferOutput<typeof OutcomeSchema>;

export const TaskContextSchema = v.object({
  pending: v.array(EntrySchema),
  answers: v.array(EntrySchema),
  updates: v.array(EntrySchema),
  /** Which lists were cut at the limit. */
  more: v.object({ pending: v.boolean(), answers: v.boolean(), updates: v.boolean() }),
});
export type TaskContext = v.InferOutput<typeof TaskContextSchema>;

export const StatusSchema = v.object({
  role: v.string(),
  lease: v.nullable(v.object({ owner: v.string(), epoch: v.number(), active: v.boolean(), expiresInMs: v.number() })),
  standbys: v.array(v.string()),
  counts: v.object(v.entriesFromList(['events', 'publications', 'pending', 'answers', 'refused'], v.number())),
  /** The oldest pending questions. */
  pending: v.array(EntrySchema),
  auditHead: v.string(),
});
export type Status = v.InferOutput<typeof StatusSchema>;

export const AuditEntrySchema = v.object({
  seq: v.number(),
  action: v.picklist(['acquire', 'release', 'refuse', 'publish', 'record']),
  actor: v.string(),
  epoch: v.number(),
  /** How many events and publications there were once this was done. */
  events: v.number(),
  publications: v.number(),
  at: v.string(),
  hash: v.string(),
});
export type AuditEntry = v.InferOutput<typeof AuditEntrySchema>;

export type SpeakerEvent =
  | { event: 'acquired' | 'released' | 'fenced'; epoch: number; owner: string }
  | { event: 'standby'; epoch: number; speaker: string }
  | { event: 'published'; epoch: number; count: number; through: number }
  | { event: 'error'; message: string }
  | { event: 'recovered' };
