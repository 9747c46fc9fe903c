import type * as v from 'valibot';
import { AGENT_OPERATIONS } from './agents/declarations.js';
import { CAMPAIGN_OPERATIONS } from './campaigns/declarations.js';
import { DASHBOARD_OPERATIONS } from './dashboard/declarations.js';
import { EXPERIMENT_OPERATIONS } from './experiments/declarations.js';
import { LEASE_OPERATIONS } from './lease/declarations.js';
import { RECORDING_OPERATIONS } from './recorder/cases/declarations.js';
import { CHAOS_OPERATIONS } from './recorder/chaos-declarations.js';
import { DRIFT_OPERATIONS } from './recorder/drift-declarations.js';
import { PROXY_OPERATIONS } from './recorder/proxy-declarations.js';
import { REPLAY_OPERATIONS } from './recorder/replay-declarations.js';
import { TRACE_OPERATIONS } from './recorder/trace-declarations.js';
import { RUN_OPERATIONS } from './runs/declarations.js';
import { SETUP_OPERATIONS } from './setup/declarations.js';
import { TRANSCRIPT_OPERATIONS } from './transcripts/declarations.js';

/** Every operation, by name, in the order of `--help`. A dot in a name makes a subcommand. */
export const OPERATIONS = {
  ...RUN_OPERATIONS,
  ...DASHBOARD_OPERATIONS,
  ...EXPERIMENT_OPERATIONS,
  ...CAMPAIGN_OPERATIONS,
  ...RECORDING_OPERATIONS,
  ...PROXY_OPERATIONS,
  ...TRACE_OPERATIONS,
  ...DRIFT_OPERATIONS,
  ...CHAOS_OPERATIONS,
  ...REPLAY_OPERATIONS,
  ...LEASE_OPERATIONS,
  ...SETUP_OPERATIONS,
  ...TRANSCRIPT_OPERATIONS,
  ...AGENT_OPERATIONS,
};

export type OperationName = keyof typeof OPERATIONS;
export type OutputOf<Name extends OperationName> = v.InferOutput<(typeof OPERATIONS)[Name]['output']>;
