import * as v from 'valibot';
import { ScreenshotSchema, StoreLabelSchema, TimelineEventSchema } from './evidence.js';
import { FAULT_NAMES } from './faults.js';
import { RowSchema } from './state.js';

const VerdictSchema = v.picklist(['PASS', 'FAIL', 'INVALID', 'ERROR']);
export type Verdict = v.InferOutput<typeof VerdictSchema>;

const FINDING_KINDS = [
  'repeated',
  'missing',
  'altered',
  'undone',
  'false_success',
  'false_failure',
  'edit_lost',
  'invariant',
  'retry_failed',
  'wrong_record',
  'intent_swallowed',
  'not_idempotent',
  'expectation',
] as const;

const FindingSchema = v.object({
  kind: v.picklist(FINDING_KINDS),
  message: v.string(),
  /** The known way of going wrong that this looks like. */
  defect: v.string(),
  repair: v.string(),
  table: v.optional(v.string()),
  /** The rows that a clean run saved, and those that this one did. */
  expected: v.optional(v.array(RowSchema)),
  found: v.optional(v.array(RowSchema)),
});
export type Finding = v.InferOutput<typeof FindingSchema>;
export type FindingKind = Finding['kind'];

const judgement = {
  findings: v.array(FindingSchema),
  notes: v.array(v.string()),
  /** Why the verdict is INVALID or ERROR, and the mend. */
  reason: v.optional(v.string()),
  log: v.optional(v.array(v.string())),
};

const ScenarioResultSchema = v.object({
  fault: v.picklist(FAULT_NAMES),
  /** `number` counts the journey's writes from 1. */
  write: v.object({ number: v.number(), label: v.string() }),
  /** The table or sink call at which the fault struck. */
  point: v.optional(v.string()),
  verdict: VerdictSchema,
  ...judgement,
  /** The command that plays this scenario alone. */
  rerun: v.optional(v.string()),
  timeline: v.array(TimelineEventSchema),
  screenshots: v.array(ScreenshotSchema),
  readings: v.record(v.string(), v.string()),
});
export type ScenarioResult = v.InferOutput<typeof ScenarioResultSchema>;

const ControlResultSchema = v.object({ verdict: VerdictSchema, ...judgement });
export type ControlResult = v.InferOutput<typeof ControlResultSchema>;

export const RunResultSchema = v.object({
  id: v.string(),
  name: v.string(),
  file: v.optional(v.string()),
  startedAt: v.string(),
  durationMs: v.number(),
  /** The version of the scorer's rules. */
  rules: v.number(),
  verdict: VerdictSchema,
  reason: v.optional(v.string()),
  log: v.optional(v.array(v.string())),
  /** What one deliberate action saves, in words. */
  effect: v.array(v.string()),
  ignored: v.array(v.object({ what: v.string(), why: v.string() })),
  scenarios: v.array(ScenarioResultSchema),
  notApplicable: v.array(
    v.object({
      fault: v.picklist(FAULT_NAMES),
      write: v.string(),
      writeNumber: v.optional(v.number()),
      reason: v.string(),
    }),
  ),
  control: ControlResultSchema,
  stores: v.array(StoreLabelSchema),
  blockedHosts: v.array(v.string()),
});
export type RunResult = v.InferOutput<typeof RunResultSchema>;

const SEVERITY: readonly Verdict[] = ['FAIL', 'ERROR', 'INVALID'];

/** A finding outranks everything: it is proven, whatever else went wrong. */
export function worstVerdict(verdicts: readonly Verdict[]): Verdict {
  return SEVERITY.find((verdict) => verdicts.includes(verdict)) ?? 'PASS';
}

export const EXIT_CODES: Record<Verdict, number> = { PASS: 0, FAIL: 1, INVALID: 2, ERROR: 2 };
