import * as v from 'valibot';
import { port } from '../fields.js';
import { operation } from '../operation.js';

export const DASHBOARD_OPERATIONS = {
  dashboard: operation({
    summary: 'Look at runs, experiments, traffic and agents in a browser, until stopped',
    input: v.strictObject({ port: port('the port to listen on (default: a free one)') }),
    output: v.undefined(),
    callers: ['person'],
    needsApproval: false,
    runsUntilStopped: true,
    load: async () => (await import('./serve.js')).handle,
  }),
};
