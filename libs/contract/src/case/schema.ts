import * as v from 'valibot';
import { FAULT_CHOICES } from '../faults.js';
import { AppSchema } from './app.js';
import { ContentionSchema } from './contention.js';
import { ExpectSchema } from './expect.js';
import { choice, duration, filledText, formatVersion, list, mapping, oneOrMore } from './fields.js';
import { JourneyStepSchema, StepSchema, type Step } from './steps.js';
import { StoreSchema } from './stores.js';

const MAX_STEPS = 1000;

const steps = <Schema extends typeof StepSchema>(step: Schema) =>
  v.pipe(list(step), v.maxLength(MAX_STEPS, `has more than ${MAX_STEPS} steps. Split the case.`));

const fields = mapping({
  $schema: v.optional(v.string()),
  version: v.optional(formatVersion('case format')),
  name: v.optional(filledText),
  description: v.optional(filledText),
  /** Marks a template: a run reports this text, and starts nothing. */
  setup_required: v.optional(filledText),
  app: AppSchema,
  state: v.pipe(oneOrMore(StoreSchema), v.minLength(1, 'is empty. Name the database, such as "- sqlite: …".')),
  before: v.optional(steps(StepSchema), []),
  journey: v.optional(steps(JourneyStepSchema), []),
  control: v.optional(steps(StepSchema)),
  contention: v.optional(ContentionSchema),
  retry: v.optional(steps(StepSchema)),
  faults: v.optional(oneOrMore(choice(FAULT_CHOICES))),
  repeat: v.optional(choice(['same', 'again'])),
  ignore: v.optional(oneOrMore(filledText), []),
  expect: v.optional(ExpectSchema, {}),
  allow_hosts: v.optional(oneOrMore(filledText), []),
  settle: v.optional(duration),
  timeout: v.optional(duration, '5s'),
  patience: v.optional(duration, '10s'),
});

export const CaseSchema = v.pipe(
  fields,
  v.forward(
    v.partialCheck(
      [['journey'], ['contention']],
      ({ journey, contention }) => journey.length > 0 || contention !== undefined,
      'is missing or empty. List the steps of one happy path.',
    ),
    ['journey'],
  ),
);

/** A case as a person writes it. */
export type CaseInput = v.InferInput<typeof CaseSchema>;

/** A valid case, with defaults filled in. `folder` is where its relative paths start. */
export type Case = v.InferOutput<typeof CaseSchema> & { name: string; folder: string; file?: string };

export function allSteps({ before, journey, retry = [], control = [] }: Case): Step[] {
  return [...before, ...journey, ...retry, ...control, ...journey.flatMap((step) => step.retry ?? [])];
}
