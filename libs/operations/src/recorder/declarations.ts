import { EXIT_CODES, RunResultSchema } from '@onceover/contract';
import * as v from 'valibot';
import { EVERYONE, flag, text } from '../fields.js';
import type { Operation } from '../operation.js';
import {
  DriftGroup,
  filters,
  Proxy,
  Replay,
  Rule,
  Silent,
  since,
  Trace,
  TraceRow,
  upstream,
  whole,
  words,
} from './schemas.js';

type Declared<In extends Operation['input'], Out extends v.GenericSchema> = Omit<Operation<In, Out>, 'load'>;
const declare = <In extends Operation['input'], Out extends v.GenericSchema>(
  declared: Declared<In, Out>,
): Declared<In, Out> => declared;

const OPEN = { callers: EVERYONE, needsApproval: false };
/** These read the user's files, or loosen a check. */
const PERSONAL = { callers: ['person'], needsApproval: false } as const;

const NOTHING = v.strictObject({});
const port = (description: string) => v.optional(whole(description, 0, 65_535));
const traceId = v.strictObject({ id: text("a trace's id") });
const route = v.optional(text('only routes with this text in "METHOD /template"'));
const FAULTS = ['status', 'latency', 'truncate', 'reset', 'hang', 'slow_body', 'lost_reply', 'duplicate'] as const;

const proxy = {
  'proxy.start': declare({
    summary: 'Record the traffic to a service, until stopped',
    input: v.strictObject({
      target: text("the service's URL"),
      port: port('the port to listen on (default: a free one)'),
      allowHosts: v.optional(words('names besides localhost that Host and Origin may have')),
    }),
    output: Proxy,
    ...OPEN,
    runsUntilStopped: true,
    exitCode: ({ lost }) => (lost > 0 ? 2 : 0),
  }),
  'proxy.stop': declare({
    summary: 'Stop the recording proxies, in any process',
    input: v.strictObject({ port: port('only the proxy on this port') }),
    output: v.object({ stopped: v.array(Proxy), silent: Silent }),
    ...OPEN,
    exitCode: ({ silent }) => (silent.length > 0 ? 2 : 0),
  }),
  'proxy.status': declare({
    summary: 'Show the running proxies, and what the store holds',
    input: NOTHING,
    output: v.object({
      proxies: v.array(Proxy),
      silent: Silent,
      store: v.string(),
      ...v.entriesFromList(['traces', 'bytes', 'lost', 'evicted', 'activeRules'], v.number()),
    }),
    ...OPEN,
  }),
  'proxy.clear': declare({
    summary: 'Delete all traces and learned contracts',
    input: NOTHING,
    output: v.object({ traces: v.number(), contracts: v.number() }),
    ...OPEN,
  }),
  'proxy.settings': declare({
    summary: "Show the recorder's settings, or change one",
    input: v.strictObject({
      name: v.optional(text('the setting to change')),
      value: v.optional(text('its new value')),
    }),
    output: v.record(v.string(), v.union([v.number(), v.boolean()])),
    positionals: ['name', 'value'],
    ...PERSONAL,
  }),
};

const traces = {
  'traces.list': declare({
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
    ...OPEN,
  }),
  'traces.show': declare({
    summary: 'Show one exchange in full',
    input: traceId,
    output: Trace,
    positionals: ['id'],
    ...OPEN,
  }),
  'traces.curl': declare({
    summary: "Print a trace's request as a curl command",
    input: traceId,
    output: v.object({ command: v.string() }),
    positionals: ['id'],
    ...OPEN,
  }),
  'traces.export': declare({
    summary: 'Print traces as a HAR file',
    input: v.strictObject(filters),
    output: v.any(),
    ...OPEN,
    callers: ['person', 'page'],
  }),
  'traces.import': declare({
    summary: 'Mask, audit and store the exchanges of a HAR file',
    input: v.strictObject({ file: text('the HAR file') }),
    output: v.object({ imported: v.number(), drifted: v.number() }),
    positionals: ['file'],
    ...PERSONAL,
  }),
};

const drift = {
  drift: declare({
    summary: 'Show the routes learned from traffic, and how they have drifted',
    input: v.strictObject({ upstream, route }),
    output: v.object({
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
    }),
    ...OPEN,
  }),
  'drift.accept': declare({
    summary: 'Take what has been seen, drift included, as the baseline',
    input: v.strictObject({ upstream, route, relearn: flag('drop the baseline instead, and learn it afresh') }),
    output: v.object({ routes: v.number(), traces: v.number() }),
    ...PERSONAL,
    callers: ['person', 'page'],
  }),
  'drift.route': declare({
    summary: 'Correct a route template, for recorded traffic too',
    input: v.strictObject({
      template: v.pipe(text('such as /posts/{slug} or /posts/new'), v.startsWith('/', 'must start with /.')),
      upstream,
    }),
    output: v.object({ routes: v.array(v.string()) }),
    positionals: ['template'],
    ...OPEN,
  }),
  'drift.openapi': declare({
    summary: 'Print the learned contract as OpenAPI 3.1',
    input: v.strictObject({ upstream, route }),
    output: v.any(),
    ...OPEN,
  }),
  'drift.check': declare({
    summary: 'Exit with 1 if recorded traffic has drifted',
    input: v.strictObject({
      openapi: v.optional(text('judge by this OpenAPI 3 file, instead of the learned baseline')),
      upstream,
      since,
      ignore: v.optional(words('kinds of finding to let pass, such as latency_regression'), []),
    }),
    output: v.object({
      ok: v.boolean(),
      checked: v.number(),
      unread: v.number(),
      lost: v.number(),
      findings: v.array(DriftGroup),
    }),
    ...OPEN,
    exitCode: ({ ok, findings }) => (ok ? 0 : findings.length > 0 ? 1 : 2),
  }),
};

const chance = 'expected a number from 0 to 1.';
const chaos = {
  'chaos.add': declare({
    summary: 'Break matching requests on purpose',
    input: v.strictObject({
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
    }),
    output: Rule,
    positionals: ['fault'],
    ...OPEN,
  }),
  'chaos.list': declare({
    summary: 'List the chaos rules and their hits',
    input: NOTHING,
    output: v.object({ rules: v.array(Rule) }),
    ...OPEN,
  }),
  'chaos.remove': declare({
    summary: 'Remove one chaos rule',
    input: v.strictObject({ id: text("the rule's id") }),
    output: v.object({ removed: v.number() }),
    positionals: ['id'],
    ...OPEN,
  }),
  'chaos.clear': declare({
    summary: 'Remove every chaos rule',
    input: NOTHING,
    output: v.object({ removed: v.number() }),
    ...OPEN,
  }),
};

const replay = declare({
  summary: 'Send a recorded request again, and compare the replies',
  input: v.strictObject({
    ...traceId.entries,
    header: v.optional(
      v.pipe(words('"Name: value" to set, or "Name:" to remove; may be repeated'), v.metadata({ unsplit: true })),
      [],
    ),
    body: v.optional(v.pipe(v.string(), v.description('send this body instead'))),
    secrets: v.optional(words('FIELD=VARIABLE: fill a masked field from the environment'), []),
    timeout: v.optional(text('how long to wait for the reply'), '10s'),
    approve: v.optional(text('for a model or a page: the ticket that approves this replay')),
  }),
  output: Replay,
  positionals: ['id'],
  callers: EVERYONE,
  needsApproval: true,
  exitCode: ({ newStatus, driftRemaining }) => (newStatus >= 400 || driftRemaining.length > 0 ? 1 : 0),
});

const demoRecorder = declare({
  summary: 'Record a shop, catch a crash and a drift, inject a 429, and prove the fix by replay',
  input: NOTHING,
  output: v.object({ ok: v.boolean(), failed: Trace, drifted: Trace, injected: Trace, replay: Replay }),
  ...OPEN,
  exitCode: ({ ok }) => (ok ? 0 : 2),
});

const recording = {
  file: v.optional(text('the case to write. An existing one keeps all but its steps'), 'onceover.yaml'),
  start: v.optional(text('the command that starts the app on $PORT or {port}')),
  setup: v.optional(text('a command that makes fresh data')),
  url: v.optional(text('in place of --start: where the app is running')),
  sqlite: v.optional(text("the app's database (default: the SQLite files that it is seen to write)")),
  force: flag('replace the steps of an existing case'),
  headless: flag('show no window'),
  debugPort: port('let a script drive the browser, by the DevTools protocol on this port'),
};
const Recorded = v.object({
  file: v.string(),
  before: v.number(),
  journey: v.number(),
  /** What the environment must hold for a run. */
  variables: v.array(v.string()),
  /** Whether each scenario gets data of its own. */
  isolated: v.boolean(),
  /** What is left for the user to fill in. */
  todo: v.optional(v.string()),
});
const MAKES_A_CASE = {
  positionals: ['file'],
  callers: ['person'] as const,
  needsApproval: true,
  runsUntilStopped: true,
};

const cases = {
  init: declare({
    summary: 'Make a first case by using your app once, and run it',
    input: v.strictObject({
      ...recording,
      run: flag("run without asking, even if that writes to the app's real database"),
    }),
    output: v.object({ ...Recorded.entries, result: v.optional(RunResultSchema) }),
    ...MAKES_A_CASE,
    exitCode: ({ result }) => (result ? EXIT_CODES[result.verdict] : 0),
  }),
  record: declare({
    summary: 'Write a case from what you do in a browser, or from traffic',
    input: v.strictObject({
      ...recording,
      traces: flag('use the recorded traces, and no browser'),
      har: v.optional(text('use this HAR file, and no browser')),
      upstream,
      since,
      until: filters.until,
    }),
    output: Recorded,
    ...MAKES_A_CASE,
  }),
};

/** The handlers are typed from these, and joined to them in operations.ts. */
export const DECLARED = { ...cases, ...proxy, ...traces, ...drift, ...chaos, replay, 'demo.recorder': demoRecorder };

export type RecorderName = keyof typeof DECLARED;
export type Input<Name extends RecorderName> = v.InferOutput<(typeof DECLARED)[Name]['input']>;
export type Output<Name extends RecorderName> = v.InferOutput<(typeof DECLARED)[Name]['output']>;
