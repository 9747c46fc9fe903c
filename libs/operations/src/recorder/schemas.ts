import * as v from 'valibot';
import { flag, text } from '../fields.js';

export const traceId = text("a trace's id");
export const upstream = v.optional(text('only this upstream, such as http://localhost:3000'));
export const since = v.optional(text('only from this time on: an ISO date, or an age such as 10m'));

export const filters = {
  status: v.optional(text('errors, a class such as 5xx, or one status')),
  method: v.optional(text('only this method')),
  path: v.optional(text('text in the path or query')),
  text: v.optional(text('text in the path, a header or a body')),
  upstream,
  drifted: flag('only traces with drift that has not been accepted'),
  replayed: flag('only replays'),
  since,
  until: v.optional(text('only up to this time')),
};
export type Filters = Partial<v.InferOutput<v.ObjectSchema<typeof filters, undefined>>>;

const strings = <const Names extends string[]>(...names: Names): Record<Names[number], v.StringSchema<undefined>> =>
  v.entriesFromList(names, v.string());
const numbers = <const Names extends string[]>(...names: Names): Record<Names[number], v.NumberSchema<undefined>> =>
  v.entriesFromList(names, v.number());

export const Finding = v.object(strings('kind', 'field', 'expected', 'actual', 'severity', 'message'));

export const DriftGroup = v.object({
  ...Finding.entries,
  ...strings('upstream', 'method', 'route', 'latestTrace'),
  count: v.number(),
});

export const TraceRow = v.object({
  ...strings('id', 'at', 'upstream', 'method', 'path', 'outcome'),
  ...numbers('status', 'latencyMs'),
  drifted: v.boolean(),
  chaosRule: v.nullable(v.string()),
  replayedFrom: v.nullable(v.string()),
});

const Message = v.object({
  headers: v.array(v.tuple([v.string(), v.string()])),
  body: v.object({
    text: v.string(),
    size: v.number(),
    encoding: v.optional(v.literal('base64')),
    cut: v.optional(v.boolean()),
    omitted: v.optional(v.string()),
  }),
});

export const Trace = v.object({
  ...TraceRow.entries,
  request: Message,
  response: Message,
  findings: v.array(Finding),
  error: v.optional(v.string()),
});

export const Proxy = v.object({
  ...strings('url', 'target', 'startedAt'),
  ...numbers('port', 'pid', 'requests', 'open', 'lost'),
  error: v.optional(v.string()),
});
export type Proxy = v.InferOutput<typeof Proxy>;

export const Silent = v.array(v.object({ url: v.string(), pid: v.number() }));

export const Rule = v.object({
  ...strings('id', 'fault', 'route', 'expiresAt'),
  ...numbers('status', 'latencyMs', 'probability', 'seed', 'hits'),
  ...v.entriesFromList(['method', 'body'], v.optional(v.string())),
  ...v.entriesFromList(['port', 'retryAfter', 'first'], v.optional(v.number())),
  active: v.boolean(),
});
export type Rule = v.InferOutput<typeof Rule>;

export const Replay = v.object({
  ...strings('id', 'replayedFrom', 'method', 'url', 'transition'),
  ...numbers('oldStatus', 'newStatus', 'latencyChangeMs'),
  resolved: v.boolean(),
  diff: v.array(v.object({ field: v.string(), before: v.optional(v.string()), after: v.optional(v.string()) })),
  driftRemaining: v.array(Finding),
});
