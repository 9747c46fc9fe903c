import { RunResultSchema } from '@onceover/contract';
import { PublicationSchema, ReceiptSchema } from '@onceover/lease/shapes';
import * as v from 'valibot';
import { count, flag, text, whole } from '../fields.js';
import { operation } from '../operation.js';
import { OPERATIONS } from '../table.js';
import { CellEvidence, RunList, TrafficSummary } from './page-shapes.js';

const id = text("a run's id, or its start");
const role = v.optional(text('which lease'), 'speaker');

/** The table, and what only a page needs. None of these additions writes to a file of the caller's choosing. */
export const PAGE_OPERATIONS = {
  ...OPERATIONS,
  'runs.list': operation({
    summary: 'List the latest runs, and those under way in any process',
    input: v.strictObject({ limit: count('how many to show', 100) }),
    output: RunList,
    callers: ['page'],
    needsApproval: false,
    load: async () => (await import('./handlers.js')).listRuns,
  }),
  'runs.show': operation({
    summary: 'Give a stored run',
    input: v.strictObject({ id }),
    output: RunResultSchema,
    callers: ['page'],
    needsApproval: false,
    load: async () => (await import('./handlers.js')).showRun,
  }),
  'runs.evidence': operation({
    summary: "Give a scenario's requests, rows and screenshots",
    input: v.strictObject({ id, scenario: whole('its place in the run, from 0', 0, 100_000) }),
    output: CellEvidence,
    callers: ['page'],
    needsApproval: false,
    load: async () => (await import('./handlers.js')).showEvidence,
  }),
  'runs.start': operation({
    summary: 'Run a case file, once its plan is approved',
    input: v.strictObject({ case: text('the case file'), approve: v.optional(text('the ticket')) }),
    output: RunResultSchema,
    callers: ['page'],
    needsApproval: true,
    load: async () => (await import('../runs/run-approved.js')).handle,
  }),
  'plans.decline': operation({
    summary: 'Drop a ticket',
    input: v.strictObject({ ticket: text('the ticket') }),
    output: v.object({}),
    callers: ['page'],
    needsApproval: false,
    load: async () => (await import('./handlers.js')).decline,
  }),
  'traffic.summary': operation({
    summary: 'Give the counts of traces, the proxies and the chaos rules',
    input: v.strictObject({}),
    output: TrafficSummary,
    callers: ['page'],
    needsApproval: false,
    load: async () => (await import('./traffic.js')).handle,
  }),
  'agents.outlet': operation({
    summary: 'Give the latest publications, oldest first',
    input: v.strictObject({ role, limit: count('how many to show', 50) }),
    output: v.object({ publications: v.array(PublicationSchema) }),
    callers: ['page'],
    needsApproval: false,
    load: async () => (await import('./agents.js')).outlet,
  }),
  'agents.answer': operation({
    summary: 'Answer a question as the user who opened the dashboard',
    input: v.strictObject({
      role,
      question: text("the question's id"),
      source: text('who asked it'),
      text: text('the answer'),
      other: flag("accept an answer that is none of the question's options"),
    }),
    output: ReceiptSchema,
    callers: ['page'],
    needsApproval: false,
    load: async () => (await import('./agents.js')).answer,
  }),
};

/** A field that may be undefined may also be left out. */
type Omissible<Input> = Partial<Input> & {
  [Field in keyof Input as undefined extends Input[Field] ? never : Field]: Input[Field];
};

type Table = typeof PAGE_OPERATIONS;
export type PageOperation = keyof Table;
export type PageInput<Name extends PageOperation> = Omissible<v.InferInput<Table[Name]['input']>>;
export type PageOutput<Name extends PageOperation> = v.InferOutput<Table[Name]['output']>;
