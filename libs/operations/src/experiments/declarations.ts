import { EXPERIMENT_EXIT_CODES, EXPERIMENT_STATUSES, RunResultSchema } from '@onceover/contract';
import * as v from 'valibot';
import { count, documents, EVERYONE, faults, flag, givenCase, ordinal, repeatable, text, words } from '../fields.js';
import { AccountSchema } from '../formats/account.js';
import { operation } from '../operation.js';
import { PlanSchema } from '../plans/plan.js';
import { ConversationAudit } from '../transcripts/audit-shapes.js';
import { homeFields, toolRows } from '../transcripts/declarations.js';

const id = text("an experiment's id, or its start");
const project = v.optional(text("the folder of the app's source, in a Git repository"), '.');

const standing = { status: v.picklist(EXPERIMENT_STATUSES), reason: v.string() };
const State = v.object({
  id: v.string(),
  ...standing,
  runs: v.number(),
  watched: v.boolean(),
  name: v.optional(v.string()),
  intent: v.optional(v.string()),
  project: v.optional(v.string()),
  fingerprint: v.optional(v.string()),
});
export type State = v.InferOutput<typeof State>;

const Prepared = v.object({ ...State.entries, plan: PlanSchema });
export type Prepared = v.InferOutput<typeof Prepared>;

const Report = v.object({
  ...State.entries,
  conversation: v.optional(ConversationAudit),
  /** The chosen past run. Its status is what it proved then, and says nothing of today's source. */
  run: v.nullable(
    v.object({
      number: v.number(),
      ...standing,
      result: RunResultSchema,
      accounts: v.array(AccountSchema),
      /** The run that first reproduced the failure, if this one came after it. */
      failure: v.nullable(v.object({ number: v.number(), result: RunResultSchema })),
      source: v.object({
        fingerprint: v.string(),
        head: v.nullable(v.string()),
        base: v.nullable(v.string()),
        diff: v.nullable(v.string()),
        truncated: v.boolean(),
        untracked: v.array(v.string()),
        session: v.optional(v.string()),
      }),
    }),
  ),
});
export type Report = v.InferOutput<typeof Report>;

const unlessUnavailable = ({ status }: State): number => (status === 'UNAVAILABLE' ? 2 : 0);

export const EXPERIMENT_OPERATIONS = {
  'experiment.prepare': operation({
    summary: 'Freeze a case before a repair. Nothing is started',
    input: v.strictObject({
      case: givenCase,
      project,
      intent: text('what the repair should achieve'),
      faults,
    }),
    output: Prepared,
    positionals: ['case'],
    callers: EVERYONE,
    needsApproval: false,
    guidance: {
      use: 'Start here to check or fix an app where a retry should save one order, payment or record (idempotency). Write the case first: see onceover_schema.',
      skill: 'repair',
    },
    load: async () => (await import('./prepare.js')).handle,
  }),
  'experiment.run': operation({
    summary: 'Run the frozen case on the present source, once its plan is approved',
    input: v.strictObject({ id, approve: v.optional(text("the plan's digest, in place of a yes at the terminal")) }),
    output: v.object({ ...State.entries, result: v.optional(RunResultSchema) }),
    positionals: ['id'],
    callers: EVERYONE,
    needsApproval: true,
    guidance: { use: 'Call it before a fix to reproduce the bug, and after it to reach VERIFIED.' },
    load: async () => (await import('./run.js')).handle,
    exitCode: ({ status }) => EXPERIMENT_EXIT_CODES[status],
  }),
  'experiment.status': operation({
    summary: "Say what the evidence proves about today's source",
    input: v.strictObject({ id }),
    output: State,
    positionals: ['id'],
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Check it before claiming that a fix is verified.' },
    load: async () => (await import('./status.js')).handle,
    exitCode: unlessUnavailable,
  }),
  'experiment.report': operation({
    summary: 'Show the evidence of one run, and whether it is still fresh',
    input: v.strictObject({
      id,
      run: v.optional(ordinal('which run, from 1 (default: the last)')),
      ...documents,
      session: v.optional(text('attach the audit of this Hermes session')),
      rows: toolRows,
      ...homeFields,
    }),
    output: Report,
    positionals: ['id'],
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Explains a failure: requests, saved rows and the source diff.' },
    load: async () => (await import('./report.js')).handle,
    exitCode: unlessUnavailable,
  }),
  'experiment.audit': operation({
    summary: "Set a Hermes conversation's edits and commands against the experiment's stored runs",
    input: v.strictObject({
      id,
      session: v.optional(text("the Hermes session's id (default: the last one that asked for a run)")),
      limit: count('how many events the timeline shows', 100),
      ...homeFields,
    }),
    output: v.object({ ...State.entries, ...ConversationAudit.entries }),
    positionals: ['id'],
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Shows whether claims of a verified fix are backed by runs.' },
    load: async () => (await import('../transcripts/audit.js')).handle,
    exitCode: unlessUnavailable,
  }),
  'experiment.list': operation({
    summary: 'List experiments, newest first',
    input: v.strictObject({
      limit: count('how many to show', 10),
      watched: flag('only watched experiments that are not VERIFIED'),
      touching: v.optional(words('only those whose project holds one of these paths')),
    }),
    output: v.object({ experiments: v.array(State) }),
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: {
      use: 'Finds the id of a retry or crash experiment.',
      next: 'Call onceover_experiment_status with an id.',
    },
    load: async () => (await import('./list.js')).handle,
  }),
  'experiment.watch': operation({
    summary: 'Have "experiment list --watched" name an experiment whenever it is not VERIFIED',
    input: v.strictObject({ id, off: flag('stop watching it') }),
    output: State,
    positionals: ['id'],
    callers: EVERYONE,
    needsApproval: false,
    guidance: { use: 'Hermes then reminds you to verify after each edit to the project.' },
    load: async () => (await import('./watch.js')).handle,
  }),
  'experiment.export': operation({
    summary: 'Write a regression bundle, without secrets, local paths or status',
    input: v.strictObject({ id, out: v.optional(text('the file to write (default: under ONCEOVER_HOME)')) }),
    output: v.object({
      id: v.string(),
      file: v.string(),
      behaviourDigest: v.string(),
      launchDigest: v.string(),
      bindings: v.record(v.string(), v.string()),
    }),
    positionals: ['id'],
    callers: EVERYONE,
    needsApproval: false,
    guidance: { use: 'Keeps a verified fix as a regression test.', next: 'Tell the user where the file is.' },
    load: async () => (await import('./export.js')).handle,
  }),
  'experiment.import': operation({
    summary: "Prepare an experiment from a bundle, ours or CrashLab's",
    input: v.strictObject({
      bundle: text('the bundle file'),
      project: v.optional(text('the checkout to test (default: this folder)')),
      bind: v.optional(repeatable('a local value, as NAME=VALUE; may be repeated')),
      bindings: v.optional(text('a JSON file of local values')),
    }),
    output: Prepared,
    positionals: ['bundle'],
    callers: EVERYONE,
    needsApproval: false,
    load: async () => (await import('./import.js')).handle,
  }),
  compare: operation({
    summary: 'Run one case against a broken and a repaired app',
    input: v.strictObject({
      case: givenCase,
      broken: text('a URL, a folder or a Git revision'),
      repaired: v.optional(text('a URL, a folder or a Git revision (default: the case as it stands)')),
      project: v.optional(text("the folder that a folder target stands in for (default: the app's)")),
      faults,
    }),
    output: v.object({ ...standing, broken: RunResultSchema, repaired: RunResultSchema }),
    positionals: ['case'],
    callers: ['person', 'model'],
    needsApproval: true,
    guidance: {
      use: 'Shows whether a fix that is already made cures a retry bug.',
      next: 'Report the status and its reason.',
    },
    load: async () => (await import('./compare.js')).handle,
    exitCode: ({ status }) => (status === 'PASS_WITHOUT_REPAIR_PROOF' ? 1 : EXPERIMENT_EXIT_CODES[status]),
  }),
  import: operation({
    summary: "Rewrite a CrashLab case in Onceover's shorter form",
    input: v.strictObject({ case: text('the CrashLab file'), out: v.optional(text('a new file to write it to')) }),
    output: v.object({ yaml: v.string(), file: v.optional(v.string()) }),
    positionals: ['case'],
    callers: EVERYONE,
    needsApproval: false,
    load: async () => (await import('./import-case.js')).handle,
  }),
};
