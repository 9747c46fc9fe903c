import type { Reply } from './types.js';

/** A request that the proxy answers itself. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const UNTRUSTED = /SELF_SIGNED_CERT|UNABLE_TO_(?:VERIFY_LEAF|GET_ISSUER)/;

/** A failed connection to both loopback families has no message of its own, only one for each address. */
export function describeError(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(describeError).join('; ');
  if (!(error instanceof Error)) return String(error);
  return UNTRUSTED.test((error as NodeJS.ErrnoException).code ?? '')
    ? `${error.message}. To trust it, start Onceover with NODE_EXTRA_CA_CERTS set to the certificate's file.`
    : error.message;
}

export function errorReply(error: unknown, extraHeaders: Reply['headers'] = []): Reply {
  return {
    status: error instanceof Refusal ? error.status : 502,
    headers: [['Content-Type', 'text/plain; charset=utf-8'], ...extraHeaders],
    body: Buffer.from(`Onceover proxy: ${describeError(error)}\n`),
  };
}
