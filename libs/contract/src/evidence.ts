import * as v from 'valibot';
import type { Contention, Invariant } from './case/contention.js';
import type { Expectations } from './case/expect.js';
import { FAULT_NAMES } from './faults.js';
import { DeltaSchema, RowSchema } from './state.js';

/** The version of the stored evidence format. */
export const EVIDENCE_VERSION = 1;

const headers = v.array(v.tuple([v.string(), v.string()]));

const ExchangeSchema = v.object({
  /** Milliseconds since the journey began. */
  at: v.number(),
  /** The journey step, from 0, that was the last action before this request. */
  step: v.number(),
  method: v.string(),
  /** Path and query. A request to another origin than the app's has the whole URL. */
  url: v.string(),
  headers,
  body: v.string(),
  /** What the app answered, whether or not the client got it. */
  reply: v.optional(v.object({ status: v.number(), headers, body: v.string() })),
  /** `dropped` never reached the app, `lost` never reached the client, `broken` was cut by either of them. */
  fate: v.picklist(['answered', 'dropped', 'lost', 'broken', 'pending']),
});
export type Exchange = v.InferOutput<typeof ExchangeSchema>;

const ProblemSchema = v.object({ code: v.string(), message: v.string(), log: v.optional(v.array(v.string())) });
/** Why something could not be done. `log` holds the app's last lines. */
export type Problem = v.InferOutput<typeof ProblemSchema>;

/** What the `expect:` entries found, in their order. */
const ProbesSchema = v.object({ rows: v.array(v.array(RowSchema)), sql: v.array(v.array(RowSchema)) });
export type Probes = v.InferOutput<typeof ProbesSchema>;

/** Storage just before a write reached the app and after the app answered it, both against the baseline. */
const CheckpointSchema = v.object({ exchange: v.number(), before: DeltaSchema, after: DeltaSchema });
export type Checkpoint = v.InferOutput<typeof CheckpointSchema>;

/** One walk through the journey. `{intent}`, `{port}` and `{data}` stand where their values were. */
const PassSchema = v.object({
  exchanges: v.array(ExchangeSchema),
  checkpoints: v.array(CheckpointSchema),
  delta: DeltaSchema,
  /** When each table last changed after a reply, where the pass waited to see that. */
  late: v.array(v.object({ table: v.string(), afterMs: v.number() })),
  /** The step that could not be completed. */
  stopped: v.optional(v.object({ step: v.number(), message: v.string() })),
  /** The page's text at the end. Absent with no browser. */
  screen: v.optional(v.string()),
  readings: v.record(v.string(), v.string()),
  baselineProbes: ProbesSchema,
  probes: ProbesSchema,
});
export type Pass = v.InferOutput<typeof PassSchema>;

const ReferencesSchema = v.object({
  /** The journey on fresh data, twice over, to tell what varies between clean runs. */
  once: v.tuple([PassSchema, PassSchema]),
  /** The journey again as a new intent, against the state that the first of `once` left. */
  twice: PassSchema,
  /** What changed under reads alone, or with no request at all. */
  unprompted: v.array(DeltaSchema),
});
export type References = v.InferOutput<typeof ReferencesSchema>;

/** One write of the journey. */
export const WriteSchema = v.object({
  /** Its place among the journey's writes, from 0. */
  index: v.number(),
  step: v.number(),
  method: v.string(),
  /** The path, with `*` for each segment that differs from run to run. */
  route: v.string(),
  /** The query's parameters that choose what the app does, written as the path is. One that is `null` is not sent. */
  query: v.optional(v.record(v.string(), v.nullable(v.string()))),
  /** Its place among the writes of that step, method and route, from 0. */
  occurrence: v.number(),
});
export type Write = v.InferOutput<typeof WriteSchema>;

const ActorSchema = v.picklist(['client', 'proxy', 'app', 'store']);

export const TimelineEventSchema = v.object({
  at: v.number(),
  actor: ActorSchema,
  text: v.string(),
  /** Whom a message was meant for, and whether it never got there. An event with no `to` is no message. */
  to: v.optional(ActorSchema),
  isLost: v.optional(v.boolean()),
  /** Marks a fault that the client plays. All that the proxy is said to do is a fault already. */
  isFault: v.optional(v.boolean()),
  /** A request that was answered within this one event. */
  roundTrip: v.optional(v.object({ request: v.string(), status: v.number() })),
});
export type TimelineEvent = v.InferOutput<typeof TimelineEventSchema>;

/** `data` is a base64 JPEG, until the run is stored. */
export const ScreenshotSchema = v.object({
  name: v.string(),
  data: v.optional(v.string()),
  file: v.optional(v.string()),
});
export type Screenshot = v.InferOutput<typeof ScreenshotSchema>;

const RecoverySchema = v.object({
  /** `none`: the screen confirmed, so the user did nothing. `itself`: the page sent the write again. */
  by: v.picklist(['none', 'itself', 'resubmit', 'repeat', 'steps']),
  /** Why the user could not retry. */
  impossible: v.optional(v.string()),
  /** The page's text once it had handled the failure. */
  screen: v.optional(v.string()),
  /** Whether the steps after the write can tell success from failure: they did not hold before it. */
  confirmable: v.boolean(),
});
export type Recovery = v.InferOutput<typeof RecoverySchema>;

const ScenarioEvidenceSchema = v.object({
  fault: v.picklist(FAULT_NAMES),
  write: WriteSchema,
  /** The table or sink call at which the fault strikes. */
  point: v.optional(v.string()),
  notApplicable: v.optional(v.string()),
  problem: v.optional(ProblemSchema),
  pass: v.optional(PassSchema),
  /** Present once the fault has fired. */
  fired: v.optional(
    v.object({
      ...CheckpointSchema.entries,
      /** Whether the write was seen committed, where the schedule waits for that. */
      committed: v.optional(v.boolean()),
      /** Why the schedule could not be played to its end. */
      unproven: v.optional(v.string()),
      /** Whether a race was played with nothing to hold its copies together. */
      ungated: v.optional(v.boolean()),
      afterRestart: v.optional(DeltaSchema),
      /** How the app answered the same key with `EDIT_MARK` added to the text. */
      edit: v.optional(v.object({ accepted: v.boolean() })),
    }),
  ),
  recovery: v.optional(RecoverySchema),
  timeline: v.array(TimelineEventSchema),
  screenshots: v.array(ScreenshotSchema),
  log: v.array(v.string()),
});
export type ScenarioEvidence = v.InferOutput<typeof ScenarioEvidenceSchema>;

/** Added to the user's text by the schedules that change it. */
export const EDIT_MARK = 'Edited';

/** One round of contention, or its control. `baseline` and `after` hold the answers to the invariants, in their order. */
const TrialSchema = v.object({
  exchanges: v.array(ExchangeSchema),
  overlapped: v.boolean(),
  proof: v.string(),
  baseline: v.array(v.array(RowSchema)),
  after: v.array(v.array(RowSchema)),
  log: v.array(v.string()),
});
export type Trial = v.InferOutput<typeof TrialSchema>;

type ContentionRules = Pick<Contention, 'statuses' | 'reply_fields' | 'baseline' | 'invariants'> & {
  controlInvariants: Invariant[];
};

const ContentionEvidenceSchema = v.object({
  rules: v.custom<ContentionRules>((input) => typeof input === 'object'),
  control: TrialSchema,
  trials: v.array(TrialSchema),
});
export type ContentionEvidence = v.InferOutput<typeof ContentionEvidenceSchema>;

export const StoreLabelSchema = v.object({ name: v.string(), kind: v.string(), trustsApp: v.boolean() });
export type StoreLabel = v.InferOutput<typeof StoreLabelSchema>;

/** Everything that the scorer needs, redacted. */
export const EvidenceSchema = v.object({
  version: v.literal(EVIDENCE_VERSION),
  id: v.string(),
  startedAt: v.string(),
  durationMs: v.number(),
  case: v.object({
    name: v.string(),
    file: v.optional(v.string()),
    repeat: v.optional(v.picklist(['same', 'again'])),
    /** Whether `twice` followed the case's own `control:` steps, which only `expect:` can judge. */
    ownControl: v.optional(v.boolean()),
    /** Whether the case says `faults: []`, and so asks only that a clean run meets `expect:`. */
    unfaulted: v.optional(v.boolean()),
    ignore: v.array(v.string()),
    expect: v.optional(v.custom<Expectations>((input) => typeof input === 'object')),
  }),
  stores: v.array(StoreLabelSchema),
  /** Whether every pass began on data of its own. */
  freshData: v.boolean(),
  problem: v.optional(ProblemSchema),
  references: v.optional(ReferencesSchema),
  scenarios: v.array(ScenarioEvidenceSchema),
  contention: v.optional(ContentionEvidenceSchema),
  blockedHosts: v.array(v.string()),
  /** The app's last lines in the first reference. */
  log: v.array(v.string()),
});
export type Evidence = v.InferOutput<typeof EvidenceSchema>;
