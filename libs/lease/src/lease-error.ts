/** The message gives the cause and the mend. After `unavailable` a write may or may not have committed: retry it. */
export class LeaseError extends Error {
  override name = 'LeaseError';

  constructor(
    readonly code: 'bad_input' | 'not_found' | 'conflict' | 'fenced' | 'unavailable',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export const isFenced = (error: unknown): boolean => error instanceof LeaseError && error.code === 'fenced';
