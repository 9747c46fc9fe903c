import * as v from 'valibot';
import { operation } from '../operation.js';
import { whole } from '../recorder/schemas.js';

export const dashboard = operation({
  summary: 'Look at runs, experiments, traffic and agents in a browser, until stopped',
  input: v.strictObject({ port: v.optional(whole('the port to listen on (default: a free one)', 0, 65_535)) }),
  output: v.undefined(),
  callers: ['person'],
  needsApproval: false,
  runsUntilStopped: true,
  load: () => import('./serve.js'),
});
