import { isCredential, looksGenerated } from '../likely-secrets.js';
import type { Masker } from '../masker.js';
import { redactCookies } from './cookies.js';
import { AUTH_SCHEME } from './pairs.js';
import { matchAt } from '../rewriter.js';
import type { Scope } from './scope.js';
import { redactUrl } from './url.js';

export function redactHeader(name: string, value: string, scope: Scope): string {
  const { masker } = scope;
  if (/^(?:set-)?cookie$/i.test(name)) return masker.maskKnown(redactCookies(name, value, masker));
  if (/^(?:(?:content-)?location|referer)$/i.test(name)) return redactUrl(value, scope);
  if (/^link$/i.test(name)) return masker.maskKnown(value.replace(/(?<=<)[^<>]+/g, (url) => redactUrl(url, scope)));
  // A browser can set no header on a WebSocket, so tokens travel as its protocols.
  if (/^sec-websocket-protocol$/i.test(name))
    return scope.nested(value.replace(/[^\s,]+/g, (word) => (holdsToken(word) ? masker.secret(word) : word)));
  if (!isCredential(name, value)) return scope.nested(value);
  // The scheme stays, so a bearer token gets the mask that it had in the reply that issued it.
  const scheme = matchAt(AUTH_SCHEME, value, 0)?.[0] ?? '';
  if (/^basic/i.test(scheme)) learnBasicPassword(value.slice(scheme.length), masker);
  return scheme + masker.secret(value.slice(scheme.length));
}

const holdsToken = (protocol: string): boolean => protocol.split('.').some(looksGenerated);

/** A reply may repeat it in the clear. With no password, the user is an API key. */
function learnBasicPassword(encoded: string, masker: Masker): void {
  const [, user, password] = /^([ -9;-~]*):(.*)$/.exec(Buffer.from(encoded, 'base64').toString()) ?? [];
  if (user !== undefined) masker.secret(password || user);
}
