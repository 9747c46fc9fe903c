export const FAULT_NAMES = ['before_delivery', 'after_commit', 'restart_after_commit'] as const;
export type FaultName = (typeof FAULT_NAMES)[number];
