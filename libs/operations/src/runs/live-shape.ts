import { RunResultSchema } from '@onceover/contract';
import * as v from 'valibot';

const { fault, write, point, verdict } = RunResultSchema.entries.scenarios.item.entries;

/** A run that is under way. It has no cells while it learns, and a cell has no verdict until it has been played. */
export const LiveRunSchema = v.object({
  version: v.literal(1),
  id: v.string(),
  name: v.string(),
  startedAt: v.string(),
  experiment: v.optional(v.string()),
  cells: v.array(v.object({ fault, write, point, verdict: v.optional(verdict), gist: v.optional(v.string()) })),
});
export type LiveRun = v.InferOutput<typeof LiveRunSchema>;
