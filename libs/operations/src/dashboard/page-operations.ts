import { RunResultSchema } from '@onceover/contract';
import { PublicationSchema, ReceiptSchema } from '@onceover/lease/shapes';
import * as v from 'valibot';
import { count, flag, text } from '../fields.js';
import { operation } from '../operation.js';
import { whole } from '../recorder/schemas.js';
import { list } from '../runs/declarations.js';
import { OPERATIONS } from '../table.js';

const PAGE = { callers: ['page'], needsApproval: false } as const;
const id = text("a run's id, or its start");
const role = v.optional(text('which lease'), 'speaker');
const handlers = (): Promise<typeof import('./handlers.js')> => import('./handlers.js');

/** The table, and what only a page needs. None of these additions writes to a file of the caller's choosing. */
export const PAGE_OPERATIONS = {
  ...OPERATIONS,
  'runs.list': operation({
    summary: 'List the latest runs',
    input: v.strictObject({ limit: count('how many to show', 100) }),
    output: v.pick(list.output, ['runs']),
    ...PAGE,
    load: async () => ({ handle: (await handlers()).listRuns }),
  }),
  'runs.show': operation({
    summary: 'Give a stored run',
    input: v.strictObject({ id }),
    output: RunResultSchema,
    ...PAGE,
    load: async () => ({ handle: (await handlers()).showRun }),
  }),
  'runs.screenshots': operation({
    summary: "Give a scenario's screenshots as base64 JPEG. One whose file has gone has no data",
    input: v.strictObject({ id, scenario: whole('its place in the run, from 0', 0, 100_000) }),
    output: v.array(v.object({ name: v.string(), data: v.optional(v.string()) })),
    ...PAGE,
    load: async () => ({ handle: (await handlers()).screenshots }),
  }),
  'runs.start': operation({
    summary: 'Run a case file, once its plan is approved',
    input: v.strictObject({ case: text('the case file'), approve: v.optional(text('the ticket')) }),
    output: RunResultSchema,
    ...PAGE,
    needsApproval: true,
    load: () => import('../runs/run-approved.js'),
  }),
  'plans.decline': operation({
    summary: 'Drop a ticket',
    input: v.strictObject({ ticket: text('the ticket') }),
    output: v.object({}),
    ...PAGE,
    load: async () => ({ handle: (await handlers()).decline }),
  }),
  'agents.outlet': operation({
    summary: 'Give the latest publications, oldest first',
    input: v.strictObject({ role, limit: count('how many to show', 50) }),
    output: v.object({ publications: v.array(PublicationSchema) }),
    ...PAGE,
    load: async () => ({ handle: (await import('./agents.js')).outlet }),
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
    ...PAGE,
    load: async () => ({ handle: (await import('./agents.js')).answer }),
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
