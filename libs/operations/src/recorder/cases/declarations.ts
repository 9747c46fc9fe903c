import { EXIT_CODES, RunResultSchema } from '@onceover/contract';
import * as v from 'valibot';
import { flag, port, text } from '../../fields.js';
import { operation } from '../../operation.js';
import { filters, since, upstream } from '../schemas.js';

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
export type Recorded = v.InferOutput<typeof Recorded>;

const InitInput = v.strictObject({
  ...recording,
  run: flag("run without asking, even if that writes to the app's real database"),
});
export type InitInput = v.InferOutput<typeof InitInput>;

const Initialised = v.object({ ...Recorded.entries, result: v.optional(RunResultSchema) });
export type Initialised = v.InferOutput<typeof Initialised>;

const RecordInput = v.strictObject({
  ...recording,
  traces: flag('use the recorded traces, and no browser'),
  har: v.optional(text('use this HAR file, and no browser')),
  upstream,
  since,
  until: filters.until,
});
export type RecordInput = v.InferOutput<typeof RecordInput>;

export const RECORDING_OPERATIONS = {
  init: operation({
    summary: 'Make a first case by using your app once, and run it',
    input: InitInput,
    output: Initialised,
    positionals: ['file'],
    callers: ['person'],
    needsApproval: true,
    runsUntilStopped: true,
    load: async () => (await import('./init.js')).handle,
    exitCode: ({ result }) => (result ? EXIT_CODES[result.verdict] : 0),
  }),
  record: operation({
    summary: 'Write a case from what you do in a browser, or from traffic',
    input: RecordInput,
    output: Recorded,
    positionals: ['file'],
    callers: ['person'],
    needsApproval: true,
    runsUntilStopped: true,
    load: async () => (await import('./record.js')).handle,
  }),
};
