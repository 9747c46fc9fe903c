import * as v from 'valibot';
import { EVERYONE, flag, text, words } from '../fields.js';
import { operation } from '../operation.js';
import { DriftGroup, since, upstream } from './schemas.js';

const route = v.optional(text('only routes with this text in "METHOD /template"'));

const Summary = v.object({
  routes: v.array(
    v.object({
      ...v.entriesFromList(['upstream', 'method', 'route'], v.string()),
      statuses: v.array(v.number()),
      samples: v.number(),
      accepted: v.boolean(),
      latencyMs: v.optional(v.number()),
    }),
  ),
  findings: v.array(DriftGroup),
});
export type Summary = v.InferOutput<typeof Summary>;

const CheckInput = v.strictObject({
  openapi: v.optional(text('judge by this OpenAPI 3 file, instead of the learned baseline')),
  upstream,
  since,
  ignore: v.optional(words('kinds of finding to let pass, such as latency_regression'), []),
});
export type CheckInput = v.InferOutput<typeof CheckInput>;

const CheckResult = v.object({
  ok: v.boolean(),
  checked: v.number(),
  unread: v.number(),
  lost: v.number(),
  findings: v.array(DriftGroup),
});
export type CheckResult = v.InferOutput<typeof CheckResult>;

export const DRIFT_OPERATIONS = {
  drift: operation({
    summary: 'Show the routes learned from traffic, and how they have drifted',
    input: v.strictObject({ upstream, route }),
    output: Summary,
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Audits an API contract for changed fields, types and statuses.' },
    load: async () => (await import('./drift.js')).summary,
  }),
  'drift.accept': operation({
    summary: 'Take what has been seen, drift included, as the baseline',
    input: v.strictObject({ upstream, route, relearn: flag('drop the baseline instead, and learn it afresh') }),
    output: v.object({ routes: v.number(), traces: v.number() }),
    callers: ['person', 'page'],
    needsApproval: false,
    load: async () => (await import('./drift.js')).accept,
  }),
  'drift.route': operation({
    summary: 'Correct a route template, for recorded traffic too',
    input: v.strictObject({
      template: v.pipe(text('such as /posts/{slug} or /posts/new'), v.startsWith('/', 'must start with /.')),
      upstream,
    }),
    output: v.object({ routes: v.array(v.string()) }),
    positionals: ['template'],
    callers: EVERYONE,
    needsApproval: false,
    load: async () => (await import('./drift.js')).declareRoute,
  }),
  'drift.openapi': operation({
    summary: 'Print the learned contract as OpenAPI 3.1',
    input: v.strictObject({ upstream, route }),
    output: v.any(),
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Documents an API from its traffic.' },
    load: async () => (await import('./drift.js')).openapi,
  }),
  'drift.check': operation({
    summary: 'Exit with 1 if recorded traffic has drifted',
    input: CheckInput,
    output: CheckResult,
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Tests recorded API replies against a contract; "ok" holds the answer.' },
    load: async () => (await import('./drift.js')).check,
    exitCode: ({ ok, findings }) => (ok ? 0 : findings.length > 0 ? 1 : 2),
  }),
};
