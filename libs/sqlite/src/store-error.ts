/** A store that cannot be used. The message gives the cause and the mend. */
export class StoreError extends Error {
  override name = 'StoreError';

  constructor(
    readonly code: 'newer_format' | 'foreign' | 'corrupt' | 'unwritable',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
