import * as v from 'valibot';
import { AccountSchema } from '../formats/account.js';
import { Proxy, Rule } from '../recorder/schemas.js';
import { RUN_OPERATIONS } from '../runs/declarations.js';
import { LiveRunSchema } from '../runs/live-shape.js';

export const RunList = v.object({ runs: RUN_OPERATIONS.list.output.entries.runs, live: v.array(LiveRunSchema) });
export type RunList = v.InferOutput<typeof RunList>;

export const CellEvidence = v.object({
  account: v.optional(AccountSchema),
  /** Base64 JPEG. One whose file has gone has no data. */
  screenshots: v.array(v.object({ name: v.string(), data: v.optional(v.string()) })),
});
export type CellEvidence = v.InferOutput<typeof CellEvidence>;

const Counted = v.object({ total: v.number(), totalIsExact: v.boolean() });

export const TrafficSummary = v.object({
  traces: v.number(),
  errors: Counted,
  drifted: Counted,
  lost: v.number(),
  proxies: v.array(Proxy),
  rules: v.array(Rule),
});
export type TrafficSummary = v.InferOutput<typeof TrafficSummary>;
