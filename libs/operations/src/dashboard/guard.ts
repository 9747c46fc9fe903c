import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { OnceoverError } from '@onceover/contract';

export const SAFETY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/** Host stops a rebound DNS name. Origin stops other pages, the apps under test on other local ports included. */
export function requireOwnOrigin({ host = '', origin }: IncomingHttpHeaders, port: number): void {
  if (!['127.0.0.1', 'localhost'].some((name) => new URL(`http://${name}:${port}`).host === host))
    throw new OnceoverError('forbidden', `The dashboard answers only as 127.0.0.1:${port} or localhost:${port}.`);
  if (origin !== undefined && origin !== `http://${host}`)
    throw new OnceoverError('forbidden', 'The dashboard takes no calls from other pages.');
}

const hashed = (text: string): Buffer => createHash('sha256').update(text).digest();

export function requireToken({ authorization = '' }: IncomingHttpHeaders, token: string): void {
  if (timingSafeEqual(hashed(authorization), hashed(`Bearer ${token}`))) return;
  throw new OnceoverError(
    'unauthorized',
    'The token is missing or out of date. Open the whole address that "onceover dashboard" printed. A script sends its token as "Authorization: Bearer TOKEN".',
  );
}
