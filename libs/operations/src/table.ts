import * as v from 'valibot';
import { AGENT_OPERATIONS } from './agents/declarations.js';
import { CAMPAIGN_OPERATIONS } from './campaigns/declarations.js';
import { dashboard } from './dashboard/declarations.js';
import { EXPERIMENT_OPERATIONS } from './experiments/declarations.js';
import { EVERYONE, givenCase } from './fields.js';
import { LEASE_OPERATIONS } from './lease/declarations.js';
import { operation } from './operation.js';
import { RECORDER } from './recorder/operations.js';
import { demo, list, report, run } from './runs/declarations.js';
import { TRANSCRIPT_OPERATIONS } from './transcripts/declarations.js';

const validate = operation({
  summary: 'Check case files without starting anything',
  input: v.strictObject({
    cases: v.pipe(
      v.array(givenCase),
      v.minLength(1, 'name a case file, or a folder of them.'),
      v.description('case files, folders to search for them, or cases themselves as JSON objects'),
    ),
  }),
  output: v.object({
    valid: v.boolean(),
    cases: v.array(
      v.object({
        file: v.string(),
        valid: v.boolean(),
        error: v.optional(v.string()),
        problems: v.array(v.object({ line: v.optional(v.number()), field: v.string(), message: v.string() })),
      }),
    ),
  }),
  positionals: ['cases'],
  callers: EVERYONE,
  needsApproval: false,
  load: () => import('./cases/validate.js'),
  exitCode: ({ valid }) => (valid ? 0 : 2),
});

const schema = operation({
  summary: 'Print the JSON Schema of a case, for editors',
  input: v.strictObject({}),
  output: v.any(),
  callers: EVERYONE,
  needsApproval: false,
  load: () => import('./cases/schema.js'),
});

const doctor = operation({
  summary: 'Check that this machine can run cases, and say what to do if not',
  input: v.strictObject({}),
  output: v.object({
    ok: v.boolean(),
    checks: v.array(v.object({ name: v.string(), ok: v.boolean(), detail: v.string() })),
  }),
  callers: EVERYONE,
  needsApproval: false,
  load: () => import('./doctor.js'),
  exitCode: ({ ok }) => (ok ? 0 : 2),
});

/** Every operation, by name. A dot in a name makes a subcommand. */
export const OPERATIONS = {
  demo,
  run,
  validate,
  list,
  report,
  dashboard,
  ...EXPERIMENT_OPERATIONS,
  ...CAMPAIGN_OPERATIONS,
  ...RECORDER,
  ...LEASE_OPERATIONS,
  schema,
  doctor,
  ...TRANSCRIPT_OPERATIONS,
  ...AGENT_OPERATIONS,
};

export type OperationName = keyof typeof OPERATIONS;
export type OutputOf<Name extends OperationName> = v.InferOutput<(typeof OPERATIONS)[Name]['output']>;
