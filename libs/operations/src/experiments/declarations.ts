import { EXPERIMENT_EXIT_CODES, EXPERIMENT_STATUSES, RunResultSchema } from '@onceover/contract';
import * as v from 'valibot';
import { count, documents, EVERYONE, faults, flag, givenCase, ordinal, text } from '../fields.js';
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

const quiet = { callers: EVERYONE, needsApproval: false };
const unlessUnavailable = ({ status }: State): number => (status === 'UNAVAILABLE' ? 2 : 0);

const prepare = operation({
  summary: 'Freeze a case before a repair. Nothing is started',
  input: v.strictObject({
    case: givenCase,
    project,
    intent: text('what the repair should achieve'),
    faults,
  }),
  output: Prepared,
  positionals: ['case'],
  ...quiet,
  load: () => import('./prepare.js'),
});

const run = operation({
  summary: 'Run the frozen case on the present source, once its plan is approved',
  input: v.strictObject({ id, approve: v.optional(text("the plan's digest, in place of a yes at the terminal")) }),
  output: v.object({ ...State.entries, result: v.optional(RunResultSchema) }),
  positionals: ['id'],
  callers: EVERYONE,
  needsApproval: true,
  load: () => import('./run.js'),
  exitCode: ({ status }) => EXPERIMENT_EXIT_CODES[status],
});

const status = operation({
  summary: "Say what the evidence proves about today's source",
  input: v.strictObject({ id }),
  output: State,
  positionals: ['id'],
  ...quiet,
  load: () => import('./status.js'),
  exitCode: unlessUnavailable,
});

const report = operation({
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
  ...quiet,
  load: () => import('./report.js'),
  exitCode: unlessUnavailable,
});

const audit = operation({
  summary: "Set a Hermes conversation's edits and commands against the experiment's stored runs",
  input: v.strictObject({
    id,
    session: v.optional(text("the Hermes session's id (default: the last one that asked for a run)")),
    limit: count('how many events the timeline shows', 100),
    ...homeFields,
  }),
  output: v.object({ ...State.entries, ...ConversationAudit.entries }),
  positionals: ['id'],
  ...quiet,
  load: () => import('../transcripts/audit.js'),
  exitCode: unlessUnavailable,
});

const list = operation({
  summary: 'List experiments, newest first',
  input: v.strictObject({
    limit: count('how many to show', 10),
    watched: flag('only watched experiments that are not VERIFIED'),
    touching: v.optional(
      v.pipe(v.array(v.string()), v.description('only those whose project holds one of these paths')),
    ),
  }),
  output: v.object({ experiments: v.array(State) }),
  ...quiet,
  load: () => import('./list.js'),
});

const watch = operation({
  summary: 'Have "experiment list --watched" name an experiment whenever it is not VERIFIED',
  input: v.strictObject({ id, off: flag('stop watching it') }),
  output: State,
  positionals: ['id'],
  ...quiet,
  load: () => import('./watch.js'),
});

const exportBundle = operation({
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
  ...quiet,
  load: () => import('./export.js'),
});

const importBundle = operation({
  summary: "Prepare an experiment from a bundle, ours or CrashLab's",
  input: v.strictObject({
    bundle: text('the bundle file'),
    project: v.optional(text('the checkout to test (default: this folder)')),
    bind: v.optional(
      v.pipe(
        v.array(v.string()),
        v.description('a local value, as NAME=VALUE; may be repeated'),
        v.metadata({ unsplit: true }),
      ),
    ),
    bindings: v.optional(text('a JSON file of local values')),
  }),
  output: Prepared,
  positionals: ['bundle'],
  ...quiet,
  load: () => import('./import.js'),
});

const compare = operation({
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
  load: () => import('./compare.js'),
  exitCode: ({ status }) => (status === 'PASS_WITHOUT_REPAIR_PROOF' ? 1 : EXPERIMENT_EXIT_CODES[status]),
});

const importCase = operation({
  summary: "Rewrite a CrashLab case in Onceover's shorter form",
  input: v.strictObject({ case: text('the CrashLab file'), out: v.optional(text('a new file to write it to')) }),
  output: v.object({ yaml: v.string(), file: v.optional(v.string()) }),
  positionals: ['case'],
  ...quiet,
  load: () => import('./import-case.js'),
});

export const EXPERIMENT_OPERATIONS = {
  'experiment.prepare': prepare,
  'experiment.run': run,
  'experiment.status': status,
  'experiment.report': report,
  'experiment.audit': audit,
  'experiment.list': list,
  'experiment.watch': watch,
  'experiment.export': exportBundle,
  'experiment.import': importBundle,
  compare,
  import: importCase,
};
