import * as shapes from '@onceover/lease/shapes';
import * as v from 'valibot';
import { count, EVERYONE, flag, repeatable, text } from '../fields.js';
import { operation } from '../operation.js';

export type LeaseEvent =
  | shapes.SpeakerEvent
  | ({ event: 'publication' } & shapes.Publication)
  | { event: 'lease_step'; round: number; text: string; ok: boolean };

const number = (description: string, least: number, most: number): v.GenericSchema<number> => {
  const problem = `expected a number from ${least} to ${most}.`;
  return v.pipe(v.number(problem), v.minValue(least, problem), v.maxValue(most, problem), v.description(description));
};

const place = {
  db: v.optional(text('a SQLite file or a postgres:// URL (default: ONCEOVER_LEASE_DB, or lease.db in the home)')),
  role: v.optional(text('which lease, with its own record'), 'speaker'),
};
const question = text("the question's id");
const asker = v.optional(text('who asked it, if several sources have used that id'));

const Round = v.object({
  round: v.number(),
  passed: v.boolean(),
  takeoverMs: v.optional(v.number()),
  pids: v.record(v.string(), v.number()),
  steps: v.array(v.object({ text: v.string(), ok: v.boolean() })),
  status: shapes.StatusSchema,
  publications: v.array(shapes.PublicationSchema),
  audit: v.array(shapes.AuditEntrySchema),
});
export type Round = v.InferOutput<typeof Round>;

const Proof = v.object({ version: v.literal(1), ok: v.boolean(), scope: v.string(), rounds: v.array(Round) });
export type Proof = v.InferOutput<typeof Proof>;

const Audit = v.object({ tamperedAt: v.nullable(v.number()), entries: v.array(shapes.AuditEntrySchema) });
export type Audit = v.InferOutput<typeof Audit>;

export const LEASE_OPERATIONS = {
  'lease.run': operation({
    summary: 'Take part: stand by, and publish reports while this process is the speaker',
    input: v.strictObject({
      name: text('what to call this participant'),
      ttl: v.optional(number('seconds until a silent speaker is replaced', 0.05, 60), 3),
      ...place,
    }),
    output: v.undefined(),
    callers: ['person'],
    needsApproval: false,
    runsUntilStopped: true,
    load: async () => (await import('./handlers.js')).run,
  }),
  'lease.report': operation({
    summary: 'Record an update or a question, for the speaker to publish',
    input: v.strictObject({
      text: text('the update or the question'),
      id: text('makes a retry safe; unique among the ids of this source'),
      source: text('who reports'),
      task: text('what it is about'),
      conversation: v.optional(text('where it came up')),
      kind: v.optional(
        v.pipe(v.picklist(['update', 'question'], 'expected update or question.'), v.description('update or question')),
        'update',
      ),
      option: v.optional(repeatable('an answer to offer; repeat it for each')),
      ...place,
    }),
    output: shapes.ReportReceiptSchema,
    positionals: ['text'],
    callers: EVERYONE,
    needsApproval: false,
    guidance: {
      use: 'Tells or asks the user through the one speaker that several agents share. Read onceover_lease_context first.',
      next: 'Only the user can answer. Go on with other work, or call onceover_lease_wait.',
    },
    load: async () => (await import('./handlers.js')).report,
  }),
  'lease.answer': operation({
    summary: 'Answer a question',
    input: v.strictObject({
      question,
      text: text('your answer'),
      source: asker,
      id: v.optional(text("the answer's id (default: made from its content, so a retry is safe)")),
      operator: v.optional(text('who answers (default: your user name)')),
      other: flag("accept an answer that is none of the question's options"),
      correct: flag('replace an earlier answer'),
      ...place,
    }),
    output: shapes.ReceiptSchema,
    positionals: ['question', 'text'],
    callers: ['person'],
    needsApproval: false,
    load: async () => (await import('./handlers.js')).answer,
  }),
  'lease.withdraw': operation({
    summary: 'Take back a question that no longer needs an answer',
    input: v.strictObject({ question, source: text('who asked it'), reason: v.optional(text('why')), ...place }),
    output: shapes.ReceiptSchema,
    positionals: ['question'],
    callers: EVERYONE,
    needsApproval: false,
    load: async () => (await import('./handlers.js')).withdraw,
  }),
  'lease.wait': operation({
    summary: "Wait for a question's answer",
    input: v.strictObject({
      question,
      source: asker,
      timeout: v.optional(number('seconds to wait', 0, 604_800), 60),
      ...place,
    }),
    output: shapes.OutcomeSchema,
    positionals: ['question'],
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Use it when you cannot go on without the answer.' },
    load: async () => (await import('./handlers.js')).wait,
    exitCode: ({ state }) => (state === 'answered' ? 0 : 1),
  }),
  'lease.handover': operation({
    summary: 'Make a standby the speaker',
    input: v.strictObject({ to: text("a standby's name"), ...place }),
    output: shapes.TokenSchema,
    positionals: ['to'],
    callers: ['person'],
    needsApproval: false,
    load: async () => (await import('./handlers.js')).handover,
  }),
  'lease.status': operation({
    summary: 'Show who speaks, and which questions are pending',
    input: v.strictObject(place),
    output: shapes.StatusSchema,
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'For agents that share one speaker.' },
    load: async () => (await import('./handlers.js')).status,
  }),
  'lease.context': operation({
    summary: 'Show pending questions, and the latest answers and updates',
    input: v.strictObject({
      task: v.optional(text('only this task')),
      limit: count('the most items in each list', 20),
      ...place,
    }),
    output: shapes.TaskContextSchema,
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Read it before asking the user something that another agent may have asked.' },
    load: async () => (await import('./handlers.js')).context,
  }),
  'lease.watch': operation({
    summary: 'Print what has been published, and then each publication as it comes',
    input: v.strictObject({
      after: v.optional(number('start past this publication', 0, Number.MAX_SAFE_INTEGER)),
      reader: v.optional(text('keep a cursor under this name, and start from it')),
      once: flag('stop at the end of the history'),
      ...place,
    }),
    output: v.undefined(),
    callers: ['person'],
    needsApproval: false,
    runsUntilStopped: true,
    needsReader: true,
    load: async () => (await import('./handlers.js')).watch,
  }),
  'lease.audit': operation({
    summary: 'List the audit, and check that none of it was edited',
    input: v.strictObject({
      after: v.optional(number('start past this row', 0, Number.MAX_SAFE_INTEGER), 0),
      limit: count('how many rows to show', 200),
      ...place,
    }),
    output: Audit,
    callers: ['person'],
    needsApproval: false,
    load: async () => (await import('./handlers.js')).audit,
    exitCode: ({ tamperedAt }) => (tamperedAt === null ? 0 : 1),
  }),
  'demo.lease': operation({
    summary: 'Kill one speaker and pause the next, and see the record and the single voice survive',
    input: v.strictObject({
      rounds: v.optional(v.pipe(number('how many times', 1, 100), v.integer('expected a whole number.')), 1),
      evidence: v.optional(text('also write the evidence to this JSON file')),
    }),
    output: Proof,
    callers: ['person'],
    needsApproval: true,
    load: async () => (await import('./demo.js')).handle,
    exitCode: ({ ok }) => (ok ? 0 : 2),
  }),
};
