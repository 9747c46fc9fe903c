import * as v from 'valibot';

const reference = { session: v.string(), row: v.number() };
const span = { startedAt: v.number(), endedAt: v.number() };

const Fact = v.object({
  name: v.string(),
  answer: v.picklist(['yes', 'no', 'unknown']),
  isConcern: v.boolean(),
  text: v.string(),
  rows: v.array(v.object(reference)),
  runs: v.array(v.string()),
});

const ToolEvent = v.object({
  kind: v.picklist(['edit', 'command', 'onceover']),
  ...reference,
  ...span,
  label: v.string(),
  status: v.picklist(['ok', 'failed', 'unanswered']),
  edits: v.optional(v.picklist(['surely', 'maybe'])),
  touches: v.optional(v.picklist(['case', 'store'])),
  claim: v.optional(v.object({ status: v.string(), run: v.optional(v.string()), isBacked: v.optional(v.boolean()) })),
});

const RunEvent = v.object({ kind: v.literal('run'), id: v.string(), number: v.number(), status: v.string(), ...span });

export const ConversationAudit = v.object({
  session: v.string(),
  lastReply: v.optional(v.object({ ...reference, text: v.string() })),
  facts: v.array(Fact),
  timeline: v.array(v.union([ToolEvent, RunEvent])),
  /** How many events the timeline leaves out. The facts take in all of them. */
  omitted: v.number(),
});
export type ConversationAudit = v.InferOutput<typeof ConversationAudit>;
