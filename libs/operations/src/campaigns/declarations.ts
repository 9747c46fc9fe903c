import { EXIT_CODES, MOST_REPETITIONS, RunResultSchema } from '@onceover/contract';
import * as v from 'valibot';
import { junit, text, whole } from '../fields.js';
import { operation } from '../operation.js';
import { PlanSchema } from '../plans/plan.js';

const { verdict } = RunResultSchema.entries;

const Choice = v.strictObject({
  campaign: text('the manifest: a file that lists cases, as {cases: [{contract: FILE, repetitions: N}]}'),
  repetitions: v.optional(whole("run each case this often, in place of the manifest's counts", 1, MOST_REPETITIONS)),
  targetSet: v.optional(text('run against this named set of running apps')),
  targets: v.optional(text('the file of target sets (default: campaign-targets.json in ONCEOVER_HOME)')),
});
export type Choice = v.InferOutput<typeof Choice>;

const Listed = v.object({
  campaigns: v.array(
    v.object({
      file: v.string(),
      id: v.optional(v.string()),
      cases: v.optional(v.array(v.string())),
      error: v.optional(v.string()),
    }),
  ),
  targetSets: v.array(v.string()),
});
export type Listed = v.InferOutput<typeof Listed>;

const Validated = v.object({ campaign: v.string(), runs: v.number(), plan: PlanSchema });
export type Validated = v.InferOutput<typeof Validated>;

const tally = { verdict, counts: v.object(v.entriesFromList(['PASS', 'FAIL', 'INVALID', 'ERROR'], v.number())) };
const Summary = v.object({
  campaign: v.string(),
  ...tally,
  cases: v.array(
    v.object({
      id: v.string(),
      ...tally,
      /** Why its first run with that verdict did not pass. */
      reasons: v.array(v.string()),
      runs: v.array(v.object({ id: v.string(), verdict })),
    }),
  ),
});
export type Summary = v.InferOutput<typeof Summary>;

export const CAMPAIGN_OPERATIONS = {
  'campaign.list': operation({
    summary: 'List the campaigns in a folder, and the target sets',
    input: v.strictObject({
      folder: v.optional(text('where to look for manifests'), '.'),
      targets: Choice.entries.targets,
    }),
    output: Listed,
    positionals: ['folder'],
    callers: ['person', 'model'],
    needsApproval: false,
    readOnly: true,
    guidance: {
      use: 'Finds suites of race, contention and retry cases.',
      next: 'Call onceover_campaign_validate with a file.',
    },
    load: async () => (await import('./list.js')).handle,
  }),
  'campaign.validate': operation({
    summary: "Check a campaign's cases and targets, and show its plan. Nothing is started",
    input: Choice,
    output: Validated,
    positionals: ['campaign'],
    callers: ['person', 'model'],
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Use it after writing a manifest.', next: 'Call onceover_campaign_run with the same parameters.' },
    load: async () => (await import('./validate.js')).handle,
  }),
  'campaign.run': operation({
    summary: 'Run several cases, each several times, and count their verdicts',
    input: v.strictObject({ ...Choice.entries, junit }),
    output: Summary,
    positionals: ['campaign'],
    callers: ['person', 'model'],
    needsApproval: true,
    guidance: {
      use: 'Repeats concurrency, contention and retry cases, to catch a race that fails only sometimes.',
      next: 'Report the counts and reasons. One FAIL among passes is still a failure.',
    },
    load: async () => (await import('./run.js')).handle,
    exitCode: (summary) => EXIT_CODES[summary.verdict],
  }),
};
