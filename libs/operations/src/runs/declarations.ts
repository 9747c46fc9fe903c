import { EvidenceSchema, EXIT_CODES, RunResultSchema } from '@onceover/contract';
import * as v from 'valibot';
import { casePaths, count, documents, EVERYONE, faults, flag, givenCase, junit, ordinal, text } from '../fields.js';
import { operation } from '../operation.js';

const SHARD = /^([1-9]\d*)\/([1-9]\d*)$/;
const isShard = (typed: string): boolean => Number(SHARD.exec(typed)?.[1]) <= Number(SHARD.exec(typed)?.[2]);

const Batch = v.object({ verdict: RunResultSchema.entries.verdict, runs: v.array(RunResultSchema) });
export type Batch = v.InferOutput<typeof Batch>;

const RunInput = v.strictObject({
  cases: casePaths,
  faults,
  write: v.optional(ordinal('only this write of the journey, counted from 1')),
  at: v.optional(text('only this table or sink call, for a fault that has several')),
  junit,
  shard: v.optional(
    v.pipe(text('run only share i of n of the cases, as i/n'), v.check(isShard, 'expected i/n, such as 2/4.')),
  ),
  watch: flag('run again whenever the case or the app changes'),
});
export type RunInput = v.InferOutput<typeof RunInput>;

export const RUN_OPERATIONS = {
  demo: operation({
    summary: 'Catch a duplicate order in an example shop, then pass the repaired shop',
    input: v.strictObject({}),
    output: v.object({ ok: v.boolean(), runs: v.array(RunResultSchema) }),
    callers: ['person'],
    needsApproval: true,
    load: async () => (await import('./demo.js')).handle,
    exitCode: ({ ok }) => (ok ? 0 : 2),
  }),
  run: operation({
    summary: 'Break each write of a journey, and judge what the app saved',
    input: RunInput,
    output: v.union([RunResultSchema, Batch]),
    positionals: ['cases'],
    callers: ['person'],
    needsApproval: true,
    load: async () => (await import('./run.js')).handle,
    exitCode: ({ verdict }) => EXIT_CODES[verdict],
  }),
  validate: operation({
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
    readOnly: true,
    guidance: {
      use: 'Use it after writing or editing a case.',
      next: 'Mend any problem. Then call onceover_experiment_prepare, or onceover_run for a single check.',
    },
    load: async () => (await import('../cases/validate.js')).handle,
    exitCode: ({ valid }) => (valid ? 0 : 2),
  }),
  list: operation({
    summary: 'List the cases in a folder, and the latest runs',
    input: v.strictObject({
      folder: v.optional(text('where to look for cases'), '.'),
      limit: count('how many runs to show', 10),
    }),
    output: v.object({
      cases: v.array(v.object({ file: v.string(), name: v.optional(v.string()), error: v.optional(v.string()) })),
      runs: v.array(
        v.object({
          ...v.pick(RunResultSchema, ['id', 'name', 'startedAt', 'verdict']).entries,
          file: v.nullable(v.string()),
        }),
      ),
    }),
    positionals: ['folder'],
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: {
      use: 'Finds existing retry and idempotency test cases.',
      next: 'Call onceover_experiment_prepare with a case.',
    },
    load: async () => (await import('./list.js')).handle,
  }),
  report: operation({
    summary: 'Show a stored run in full',
    input: v.strictObject({
      id: v.optional(text("a run's id, or its start (default: the latest run)")),
      evidence: flag('include the stored evidence in the JSON'),
      junit,
      ...documents,
    }),
    output: v.object({ ...RunResultSchema.entries, evidence: v.optional(EvidenceSchema) }),
    positionals: ['id'],
    callers: ['person'],
    needsApproval: false,
    load: async () => (await import('./report.js')).handle,
  }),
};
