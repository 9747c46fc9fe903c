/** One move of a schedule, played on the chosen write. */
export type Move =
  /** Send the request to the app, take its reply, and wait until the write is seen committed. */
  | 'commit'
  /** Send the request, or a copy if it has been sent, and take the reply. */
  | 'deliver'
  /** Send two copies, hold both at the database, and release them together. */
  | 'race'
  /** Send the request, and hold the app at the scenario's point. */
  | 'park'
  /** SIGKILL the app, and start it on the same port and data. */
  | 'restart'
  /** Have the user activate the control again. */
  | 'activate_again'
  /** Send the request again with its key and other content. */
  | 'reuse_key'
  /** Make the sink refuse the call at the scenario's point, or take it and cut the connection. */
  | 'refuse_at_sink'
  | 'cut_at_sink'
  /** Give the client the app's reply, a network failure, or a 502. */
  | 'answer'
  | 'lose'
  | 'bad_gateway';

export interface FaultSchedule {
  readonly moves: readonly Move[];
  /** Played once the client has finished the journey. */
  readonly afterwards?: readonly Move[];
  /** What the user does before retrying. */
  readonly beforeRetry?: 'reload' | 'edit';
  /** What a write must offer, or else the fault is not applicable to it. */
  readonly needs?: readonly ('ownsApp' | 'pressed' | 'inBrowser' | 'typed' | 'carriesText')[];
  /** One scenario is played for each point. */
  readonly points?: 'tablesAndSinks' | 'sinks';
  /** Played only when it is asked for. */
  readonly optIn?: boolean;
}

/** Every fault that is played on a write of the journey, in the order of play. */
export const FAULT_SCHEDULES = {
  before_delivery: { moves: ['lose'] },
  after_commit: { moves: ['commit', 'lose'] },
  restart_after_commit: { moves: ['commit', 'restart', 'lose'], needs: ['ownsApp'] },
  gateway_error: { moves: ['commit', 'bad_gateway'] },
  silent_resend: { moves: ['commit', 'deliver', 'answer'] },
  concurrent_duplicate: { moves: ['race', 'answer'] },
  double_submit: { moves: ['activate_again', 'commit', 'answer'], needs: ['pressed'] },
  late_original: { moves: ['lose'], afterwards: ['deliver'] },
  crash_mid_write: { moves: ['park', 'restart', 'answer'], needs: ['ownsApp'], points: 'tablesAndSinks' },
  reload_before_retry: { moves: ['commit', 'lose'], beforeRetry: 'reload', needs: ['inBrowser'], optIn: true },
  edit_before_retry: { moves: ['commit', 'lose'], beforeRetry: 'edit', needs: ['typed'], optIn: true },
  key_reuse: { moves: ['commit', 'reuse_key', 'answer'], needs: ['carriesText'], optIn: true },
  dependency_fails_once: { moves: ['refuse_at_sink', 'deliver', 'answer'], points: 'sinks', optIn: true },
  sink_ack_lost: { moves: ['cut_at_sink', 'deliver', 'answer'], points: 'sinks', optIn: true },
} satisfies Record<string, FaultSchedule>;

/** `contention` has no schedule: it sends requests of its own, which the case lists. */
export type FaultName = keyof typeof FAULT_SCHEDULES | 'contention';
export const FAULT_NAMES = [...Object.keys(FAULT_SCHEDULES), 'contention'] as readonly FaultName[];

/** A list of faults may also hold `default`, for those that run unasked, and `all`. */
export const FAULT_CHOICES = [...FAULT_NAMES, 'default', 'all'] as const;
export type FaultChoice = (typeof FAULT_CHOICES)[number];

/** Whether a fault sends other text than the journey did, so that the clean runs' effect is not the one to expect. */
export function changesText(name: FaultName): boolean {
  if (name === 'contention') return false;
  const { moves, beforeRetry }: FaultSchedule = FAULT_SCHEDULES[name];
  return beforeRetry === 'edit' || moves.includes('reuse_key');
}
