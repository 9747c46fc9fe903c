import type { OperationName } from '@onceover/operations';
import { AGENT_RENDERERS } from './agents.js';
import { CAMPAIGN_RENDERERS } from './campaigns.js';
import { EXPERIMENT_RENDERERS } from './experiments.js';
import { LEASE_RENDERERS } from './lease.js';
import { RECORDER_RENDERERS } from './recorder.js';
import type { Renderers } from './renderers.js';
import { RUN_RENDERERS } from './runs.js';
import { SETUP_RENDERERS } from './setup.js';
import { plain } from './style.js';
import { TRANSCRIPT_RENDERERS } from './transcript.js';

/** What is left to print when an operation ends. */
const RENDERERS: Renderers = {
  ...TRANSCRIPT_RENDERERS,
  ...RECORDER_RENDERERS,
  ...LEASE_RENDERERS,
  ...AGENT_RENDERERS,
  ...CAMPAIGN_RENDERERS,
  ...EXPERIMENT_RENDERERS,
  ...RUN_RENDERERS,
  ...SETUP_RENDERERS,
};

/** An operation with no renderer is shown as indented JSON. */
export function render(name: OperationName, output: unknown): string {
  if (output === undefined) return '';
  return RENDERERS[name]?.(output as never) ?? plain(JSON.stringify(output, null, 2));
}
