export type TranscriptErrorCode = 'unavailable' | 'no_session' | 'no_row' | 'undone' | 'bad_input' | 'history_changed';

/** A problem that the user can mend. The message names the cause and the mend. */
export class TranscriptError extends Error {
  override name = 'TranscriptError';

  constructor(
    readonly code: TranscriptErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const MENDS = {
  missing: "does not exist. Name Hermes's home folder, or start a conversation in Hermes first.",
  foreign: "is not a Hermes conversation store. Name Hermes's home folder.",
  corrupt: 'is damaged. Repair it with Hermes, or restore it from a copy.',
  busy: 'is locked by another process. Try again in a moment.',
  unreadable: 'cannot be read. Check its permissions, and start Hermes once if it was killed while writing.',
};

export type UnavailableReason = keyof typeof MENDS;

/** The store gave no answer, which is not the same as an empty conversation. */
export class StoreUnavailable extends TranscriptError {
  constructor(
    readonly reason: UnavailableReason,
    readonly path: string,
    cause?: unknown,
  ) {
    super('unavailable', `${path} ${MENDS[reason]}`, { cause });
  }
}
