import { CHAOS_MOVES, type ChaosFault } from '@onceover/faults';
import * as v from 'valibot';
import { EVERYONE, port, text, whole } from '../fields.js';
import { operation } from '../operation.js';
import { Rule } from './schemas.js';

const FAULTS = Object.keys(CHAOS_MOVES) as ChaosFault[];
const chance = 'expected a number from 0 to 1.';

const RuleInput = v.strictObject({
  fault: v.pipe(v.picklist(FAULTS, `expected one of ${FAULTS.join(', ')}.`), v.description(FAULTS.join(', '))),
  route: v.optional(
    v.pipe(
      text('this path and all below it; * is any one segment'),
      v.regex(/^\/[^?]*$/, 'expected a path such as /api/orders/*.'),
    ),
    '/',
  ),
  method: v.optional(text('only this method')),
  port: port('only on the proxy with this port'),
  status: v.optional(whole('the status to answer with', 200, 599), 503),
  retryAfter: v.optional(whole('seconds, for a Retry-After header', 0, 86_400)),
  body: v.optional(text('the body to answer with')),
  latencyMs: v.optional(whole('the delay; for slow_body, how long the body takes', 0, 3_600_000), 0),
  probability: v.optional(
    v.pipe(
      v.number(chance),
      v.minValue(0, chance),
      v.maxValue(1, chance),
      v.description('the share of matching requests to break'),
    ),
    1,
  ),
  seed: v.optional(whole('the same seed picks the same requests', 0, 2 ** 32), 0),
  first: v.optional(whole('stop after this many hits', 1, 2 ** 32)),
  expires: v.optional(text('stop after this time'), '1h'),
});
export type RuleInput = v.InferOutput<typeof RuleInput>;

export const CHAOS_OPERATIONS = {
  'chaos.add': operation({
    summary: 'Break matching requests on purpose',
    input: RuleInput,
    output: Rule,
    positionals: ['fault'],
    callers: EVERYONE,
    needsApproval: false,
    guidance: {
      use: 'Injects errors such as 429 or 503, latency, resets or lost replies in the recording proxy.',
      next: 'Send requests through the proxy, read onceover_traces_list, then call onceover_chaos_remove.',
    },
    load: async () => (await import('./chaos.js')).add,
  }),
  'chaos.list': operation({
    summary: 'List the chaos rules and their hits',
    input: v.strictObject({}),
    output: v.object({ rules: v.array(Rule) }),
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Shows which faults are being injected.' },
    load: async () => (await import('./chaos.js')).list,
  }),
  'chaos.remove': operation({
    summary: 'Remove one chaos rule',
    input: v.strictObject({ id: text("the rule's id") }),
    output: v.object({ removed: v.number() }),
    positionals: ['id'],
    callers: EVERYONE,
    needsApproval: false,
    load: async () => (await import('./chaos.js')).remove,
  }),
  'chaos.clear': operation({
    summary: 'Remove every chaos rule',
    input: v.strictObject({}),
    output: v.object({ removed: v.number() }),
    callers: EVERYONE,
    needsApproval: false,
    load: async () => (await import('./chaos.js')).remove,
  }),
};
