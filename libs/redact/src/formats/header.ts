import { isCredentialName } from '../secret-names.js';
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
  if (!isCredentialName(name)) return scope.nested(value);
  // The scheme stays, so a bearer token gets the mask that it had in the reply that issued it.
  const scheme = matchAt(AUTH_SCHEME, value, 0)?.[0] ?? '';
  return scheme + masker.secret(value.slice(scheme.length));
}
