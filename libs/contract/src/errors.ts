/** A problem that the user can mend. Its message names the cause and the mend, so shells print it with no stack. */
export class OnceoverError extends Error {
  override name = 'OnceoverError';

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
