import * as v from 'valibot';
import { EVERYONE, repeatable, text, words } from '../fields.js';
import { operation } from '../operation.js';
import { Replay, Trace, traceId } from './schemas.js';

const ReplayInput = v.strictObject({
  id: traceId,
  header: v.optional(repeatable('"Name: value" to set, or "Name:" to remove; may be repeated'), []),
  body: v.optional(v.pipe(v.string(), v.description('send this body instead'))),
  secrets: v.optional(words('FIELD=VARIABLE: fill a masked field from the environment'), []),
  timeout: v.optional(text('how long to wait for the reply'), '10s'),
  approve: v.optional(text('for a model or a page: the ticket that approves this replay')),
});
export type ReplayInput = v.InferOutput<typeof ReplayInput>;

const Demonstration = v.object({ ok: v.boolean(), failed: Trace, drifted: Trace, injected: Trace, replay: Replay });
export type Demonstration = v.InferOutput<typeof Demonstration>;

export const REPLAY_OPERATIONS = {
  replay: operation({
    summary: 'Send a recorded request again, and compare the replies',
    input: ReplayInput,
    output: Replay,
    positionals: ['id'],
    callers: EVERYONE,
    needsApproval: true,
    guidance: { use: 'Proves an API fix with the request that failed. It may repeat a write.' },
    load: async () => (await import('./replay.js')).handle,
    exitCode: ({ newStatus, driftRemaining }) => (newStatus >= 400 || driftRemaining.length > 0 ? 1 : 0),
  }),
  'demo.recorder': operation({
    summary: 'Record a shop, catch a crash and a drift, inject a 429, and prove the fix by replay',
    input: v.strictObject({}),
    output: Demonstration,
    callers: EVERYONE,
    needsApproval: false,
    guidance: { use: 'A simulation on a service of its own, which fills the recorder with examples.' },
    load: async () => (await import('./demo.js')).handle,
    exitCode: ({ ok }) => (ok ? 0 : 2),
  }),
};
