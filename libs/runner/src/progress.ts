import type { ScenarioResult } from '@onceover/contract';

export type Progress =
  /** The clean runs have begun. They begin again, more slowly, when part of the effect lands after the reply. */
  | { event: 'learning'; name: string; waits: boolean }
  | { event: 'planned'; name: string; scenarios: Pick<ScenarioResult, 'fault' | 'write' | 'point'>[] }
  | { event: 'scenario'; name: string; result: ScenarioResult };
