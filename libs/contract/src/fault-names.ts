export const FAULT_NAMES = [
  'before_delivery',
  'after_commit',
  'restart_after_commit',
  'gateway_error',
  'silent_resend',
  'concurrent_duplicate',
  'double_submit',
  'late_original',
  'crash_mid_write',
  'reload_before_retry',
  'edit_before_retry',
  'key_reuse',
  'dependency_fails_once',
  'sink_ack_lost',
  'contention',
] as const;
export type FaultName = (typeof FAULT_NAMES)[number];

/** A list of faults may also hold `default`, for those that run unasked, and `all`. */
export const FAULT_CHOICES = [...FAULT_NAMES, 'default', 'all'] as const;
export type FaultChoice = (typeof FAULT_CHOICES)[number];
