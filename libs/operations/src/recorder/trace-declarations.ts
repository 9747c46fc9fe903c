import * as v from 'valibot';
import { EVERYONE, text, whole } from '../fields.js';
import { operation } from '../operation.js';
import { filters, Trace, traceId, TraceRow } from './schemas.js';

export const TRACE_OPERATIONS = {
  'traces.list': operation({
    summary: 'List recorded exchanges, newest first',
    input: v.strictObject({
      ...filters,
      limit: v.optional(whole('how many to show', 1, 1000), 25),
      before: v.optional(text('the next page: only traces older than the one with this id')),
    }),
    output: v.object({
      total: v.number(),
      totalIsExact: v.boolean(),
      traces: v.array(TraceRow),
      next: v.optional(v.string()),
    }),
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Finds failed or slow HTTP requests.', next: 'Call onceover_traces_show with an id.' },
    load: async () => (await import('./traces.js')).list,
  }),
  'traces.show': operation({
    summary: 'Show one exchange in full',
    input: v.strictObject({ id: traceId }),
    output: Trace,
    positionals: ['id'],
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Gives masked headers and bodies.', next: 'After a fix, send it again with onceover_replay.' },
    load: async () => (await import('./traces.js')).show,
  }),
  'traces.curl': operation({
    summary: "Print a trace's request as a curl command",
    input: v.strictObject({ id: traceId }),
    output: v.object({ command: v.string() }),
    positionals: ['id'],
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Reproduces an HTTP request in a shell.' },
    load: async () => (await import('./traces.js')).curl,
  }),
  'traces.export': operation({
    summary: 'Print traces as a HAR file',
    input: v.strictObject(filters),
    output: v.any(),
    callers: ['person', 'page'],
    needsApproval: false,
    load: async () => (await import('./traces.js')).exportHar,
  }),
  'traces.import': operation({
    summary: 'Mask, audit and store the exchanges of a HAR file',
    input: v.strictObject({ file: text('the HAR file') }),
    output: v.object({ imported: v.number(), drifted: v.number() }),
    positionals: ['file'],
    callers: ['person'],
    needsApproval: false,
    load: async () => (await import('./traces.js')).importHar,
  }),
};
