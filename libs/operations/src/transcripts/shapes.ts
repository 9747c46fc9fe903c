import * as v from 'valibot';

/** What the transcript operations give. Times are milliseconds since the epoch. */

const maybeText = v.optional(v.string());
const relation = v.picklist(['root', 'continuation', 'branch', 'reset', 'subagent']);

export const Conversation = v.object({
  id: v.string(),
  sessions: v.array(v.string()),
  title: v.string(),
  source: v.nullable(v.string()),
  model: v.nullable(v.string()),
  cwd: v.nullable(v.string()),
  startedAt: v.number(),
  endedAt: v.nullable(v.number()),
  endReason: v.nullable(v.string()),
  relation,
  parent: v.nullable(v.string()),
  children: v.array(v.object({ id: v.string(), relation })),
});

export const Row = v.object({
  id: v.number(),
  session: v.string(),
  role: v.string(),
  at: v.number(),
  content: v.string(),
  compacted: v.boolean(),
  attachments: v.optional(v.array(v.string())),
  reasoning: maybeText,
  toolCalls: v.optional(v.array(v.object({ id: maybeText, name: v.string(), arguments: v.string() }))),
  toolCallId: maybeText,
  toolName: maybeText,
  displayKind: maybeText,
  isSummary: v.optional(v.boolean()),
});

const placed = { row: v.number(), at: v.number(), text: v.string() };
const excerpt = v.optional(v.object({ ...placed, chars: v.number(), isCut: v.boolean() }));

const Entry = v.object({
  kind: v.picklist(['prompt', 'steer', 'reply', 'reasoning', 'notice']),
  ...placed,
  topic: maybeText,
  attachments: v.optional(v.array(v.string())),
});

const Work = v.object({
  kind: v.literal('work'),
  summary: v.string(),
  counts: v.record(v.string(), v.number()),
  steps: v.array(
    v.object({
      session: v.string(),
      tool: v.string(),
      callId: maybeText,
      action: v.picklist(['command', 'read', 'edit', 'other']),
      label: v.string(),
      status: v.picklist(['ok', 'failed', 'unanswered']),
      exitCode: v.optional(v.number()),
      command: maybeText,
      paths: v.array(v.string()),
      call: excerpt,
      result: excerpt,
    }),
  ),
});

export const TranscriptPage = v.object({
  session: v.string(),
  history: v.string(),
  turns: v.array(v.object({ items: v.array(v.union([Entry, Work])) })),
  first: v.string(),
  last: v.string(),
  older: v.optional(v.string()),
  newer: v.optional(v.string()),
  reset: v.boolean(),
  stale: v.boolean(),
  /** Left out of the later pages of a follower. */
  conversation: v.optional(Conversation),
});
export type TranscriptPage = v.InferOutput<typeof TranscriptPage>;
