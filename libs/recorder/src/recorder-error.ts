/** A problem that the user can mend. The message names the cause and the mend. */
export class RecorderError extends Error {
  override name = 'RecorderError';

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}
