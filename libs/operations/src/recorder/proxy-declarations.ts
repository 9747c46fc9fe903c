import * as v from 'valibot';
import { EVERYONE, port, text, words } from '../fields.js';
import { operation } from '../operation.js';
import { Proxy, Silent } from './schemas.js';

const Stopped = v.object({ stopped: v.array(Proxy), silent: Silent });
export type Stopped = v.InferOutput<typeof Stopped>;

const Status = v.object({
  proxies: v.array(Proxy),
  silent: Silent,
  store: v.string(),
  ...v.entriesFromList(['traces', 'bytes', 'lost', 'evicted', 'activeRules'], v.number()),
});
export type Status = v.InferOutput<typeof Status>;

export const PROXY_OPERATIONS = {
  'proxy.start': operation({
    summary: 'Record the traffic to a service, until stopped',
    input: v.strictObject({
      target: text("the service's URL"),
      port: port('the port to listen on (default: a free one)'),
      allowHosts: v.optional(words('names besides localhost that Host and Origin may have')),
    }),
    output: Proxy,
    callers: EVERYONE,
    needsApproval: false,
    runsUntilStopped: true,
    guidance: {
      use: 'Starts a recording HTTP proxy in front of an API, to debug it or inject faults. It answers at once.',
      skill: 'traffic',
      next: "Send requests to the proxy's url, then call onceover_traces_list. End with onceover_proxy_stop.",
    },
    load: async () => (await import('./proxy.js')).start,
    exitCode: ({ lost }) => (lost > 0 ? 2 : 0),
  }),
  'proxy.stop': operation({
    summary: 'Stop the recording proxies, in any process',
    input: v.strictObject({ port: port('only the proxy on this port') }),
    output: Stopped,
    callers: EVERYONE,
    needsApproval: false,
    load: async () => (await import('./proxy.js')).stop,
    exitCode: ({ silent }) => (silent.length > 0 ? 2 : 0),
  }),
  'proxy.status': operation({
    summary: 'Show the running proxies, and what the store holds',
    input: v.strictObject({}),
    output: Status,
    callers: EVERYONE,
    needsApproval: false,
    readOnly: true,
    guidance: { use: 'Gives the URL of each recording proxy.' },
    load: async () => (await import('./proxy.js')).status,
  }),
  'proxy.clear': operation({
    summary: 'Delete all traces and learned contracts',
    input: v.strictObject({}),
    output: v.object({ traces: v.number(), contracts: v.number() }),
    callers: EVERYONE,
    needsApproval: false,
    load: async () => (await import('./proxy.js')).clear,
  }),
  'proxy.settings': operation({
    summary: "Show the recorder's settings, or change one",
    input: v.strictObject({
      name: v.optional(text('the setting to change')),
      value: v.optional(text('its new value')),
    }),
    output: v.record(v.string(), v.union([v.number(), v.boolean()])),
    positionals: ['name', 'value'],
    callers: ['person'],
    needsApproval: false,
    load: async () => (await import('./proxy.js')).settings,
  }),
};
