export const EXPERIMENT_STATUSES = [
  'PREPARED',
  'REPRODUCED',
  'VERIFIED',
  'PASS_WITHOUT_REPAIR_PROOF',
  'STALE',
  'FAIL',
  'INVALID',
  'ERROR',
  'UNAVAILABLE',
] as const;
export type ExperimentStatus = (typeof EXPERIMENT_STATUSES)[number];

export const EXPERIMENT_EXIT_CODES: Record<ExperimentStatus, number> = {
  VERIFIED: 0,
  PASS_WITHOUT_REPAIR_PROOF: 0,
  PREPARED: 1,
  REPRODUCED: 1,
  STALE: 1,
  FAIL: 1,
  INVALID: 2,
  ERROR: 2,
  UNAVAILABLE: 2,
};
