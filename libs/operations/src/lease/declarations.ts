import * as shapes from '@onceover/lease/shapes';
import * as v from 'valibot';
import { count, EVERYONE, flag, text } from '../fields.js';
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

const INPUTS = {
  run: v.strictObject({
    name: text('what to call this participant'),
    ttl: v.optional(number('seconds until a silent speaker is replaced', 0.05, 60), 3),
    ...place,
  }),
  report: v.strictObject({
    text: text('the update or the question'),
    id: text('makes a retry safe; unique among the ids of this source'),
    source: text('who reports'),
    task: text('what it is about'),
    conversation: v.optional(text('where it came up')),
    kind: v.optional(
      v.pipe(v.picklist(['update', 'question'], 'expected update or question.'), v.description('update or question')),
      'update',
    ),
    option: v.optional(
      v.pipe(
        v.array(v.string()),
        v.description('an answer to offer; repeat it for each'),
        v.metadata({ unsplit: true }),
      ),
    ),
    ...place,
  }),
  answer: v.strictObject({
    question,
    text: text('your answer'),
    source: asker,
    id: v.optional(text("the answer's id (default: made from its content, so a retry is safe)")),
    operator: v.optional(text('who answers (default: your user name)')),
    other: flag("accept an answer that is none of the question's options"),
    correct: flag('replace an earlier answer'),
    ...place,
  }),
  withdraw: v.strictObject({ question, source: text('who asked it'), reason: v.optional(text('why')), ...place }),
  wait: v.strictObject({
    question,
    source: asker,
    timeout: v.optional(number('seconds to wait', 0, 604_800), 60),
    ...place,
  }),
  handover: v.strictObject({ to: text("a standby's name"), ...place }),
  status: v.strictObject(place),
  context: v.strictObject({
    task: v.optional(text('only this task')),
    limit: count('the most items in each list', 20),
    ...place,
  }),
  watch: v.strictObject({
    after: v.optional(number('start past this publication', 0, Number.MAX_SAFE_INTEGER)),
    reader: v.optional(text('keep a cursor under this name, and start from it')),
    once: flag('stop at the end of the history'),
    ...place,
  }),
  audit: v.strictObject({
    after: v.optional(number('start past this row', 0, Number.MAX_SAFE_INTEGER), 0),
    limit: count('how many rows to show', 200),
    ...place,
  }),
  demo: v.strictObject({
    rounds: v.optional(v.pipe(number('how many times', 1, 100), v.integer('expected a whole number.')), 1),
    evidence: v.optional(text('also write the evidence to this JSON file')),
  }),
};
export type InputOf<Name extends keyof typeof INPUTS> = v.InferOutput<(typeof INPUTS)[Name]>;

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

type Handlers = typeof import('./handlers.js');
const handler =
  <Name extends keyof Handlers>(name: Name) =>
  async (): Promise<{ handle: Handlers[Name] }> => ({ handle: (await import('./handlers.js'))[name] });

const OPEN = { callers: EVERYONE, needsApproval: false };
const OPERATOR = { callers: ['person'], needsApproval: false } as const;

export const LEASE_OPERATIONS = {
  'lease.run': operation({
    summary: 'Take part: stand by, and publish reports while this process is the speaker',
    input: INPUTS.run,
    output: v.undefined(),
    ...OPERATOR,
    runsUntilStopped: true,
    load: handler('run'),
  }),
  'lease.report': operation({
    summary: 'Record an update or a question, for the speaker to publish',
    input: INPUTS.report,
    output: shapes.ReportReceiptSchema,
    positionals: ['text'],
    ...OPEN,
    load: handler('report'),
  }),
  'lease.answer': operation({
    summary: 'Answer a question',
    input: INPUTS.answer,
    output: shapes.ReceiptSchema,
    positionals: ['question', 'text'],
    ...OPERATOR,
    load: handler('answer'),
  }),
  'lease.withdraw': operation({
    summary: 'Take back a question that no longer needs an answer',
    input: INPUTS.withdraw,
    output: shapes.ReceiptSchema,
    positionals: ['question'],
    ...OPEN,
    load: handler('withdraw'),
  }),
  'lease.wait': operation({
    summary: "Wait for a question's answer",
    input: INPUTS.wait,
    output: shapes.OutcomeSchema,
    positionals: ['question'],
    ...OPEN,
    load: handler('wait'),
    exitCode: ({ state }) => (state === 'answered' ? 0 : 1),
  }),
  'lease.handover': operation({
    summary: 'Make a standby the speaker',
    input: INPUTS.handover,
    output: shapes.TokenSchema,
    positionals: ['to'],
    ...OPERATOR,
    load: handler('handover'),
  }),
  'lease.status': operation({
    summary: 'Show who speaks, and which questions are pending',
    input: INPUTS.status,
    output: shapes.StatusSchema,
    ...OPEN,
    load: handler('status'),
  }),
  'lease.context': operation({
    summary: 'Show pending questions, and the latest answers and updates',
    input: INPUTS.context,
    output: shapes.TaskContextSchema,
    ...OPEN,
    load: handler('context'),
  }),
  'lease.watch': operation({
    summary: 'Print what has been published, and then each publication as it comes',
    input: INPUTS.watch,
    output: v.undefined(),
    ...OPERATOR,
    runsUntilStopped: true,
    needsReader: true,
    load: handler('watch'),
  }),
  'lease.audit': operation({
    summary: 'List the audit, and check that none of it was edited',
    input: INPUTS.audit,
    output: Audit,
    ...OPERATOR,
    load: handler('audit'),
    exitCode: ({ tamperedAt }) => (tamperedAt === null ? 0 : 1),
  }),
  'demo.lease': operation({
    summary: 'Kill one speaker and pause the next, and see the record and the single voice survive',
    input: INPUTS.demo,
    output: Proof,
    callers: ['person'],
    needsApproval: true,
    load: () => import('./demo.js'),
    exitCode: ({ ok }) => (ok ? 0 : 2),
  }),
};
