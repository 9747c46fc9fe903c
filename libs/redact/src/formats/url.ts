import { percent, through } from '../encodings.js';
import { isCredential } from '../likely-secrets.js';
import type { Masker } from '../masker.js';
import { isSecretName } from '../secret-names.js';
import { redactForm } from './form.js';
import { redactProse } from './prose.js';
import type { Scope } from './scope.js';

/** Path segments after which a link carries its own credential, as in `/reset/…`. */
const CREDENTIAL_FOLLOWS = /^(?:activate|invit(?:e|ation)s?|magic[-_]?(?:link)?|(?:password[-_])?resets?|verify)$/i;

export function redactUrl(url: string, scope: Scope): string {
  // `code` is too common a name to be secret, except beside `state` in an OAuth callback.
  const isCallback = /[?&#]state=/.test(url);
  const isSecret = (name: string, value: string) => isCredential(name, value) || (isCallback && name === 'code');
  const redacted = url
    .replace(/^[^?#]+/, (path) => redactPath(path, scope.masker))
    .replace(/(?<=[?#])[^#]+/g, (parameters) => redactForm(parameters, scope, isSecret));
  // Userinfo, `;jsessionid=` and well-known formats look the same here as in any text.
  return redactProse(redacted, scope.masker);
}

function redactPath(path: string, masker: Masker): string {
  const authority = /^[^/]*\/\/[^/]*/.exec(path)?.[0] ?? '';
  const segments = path.slice(authority.length).split('/');
  const redacted = segments.map((segment, index) => {
    if (!looksRandom(segment)) return segment;
    const previous = segments[index - 1] ?? '';
    // Django and Laravel put the user between the two: `/reset/MQ/…`.
    const isAfterUser = /^(?:reset|verify)$/.test(segments[index - 2] ?? '') && /^[\w-]+$/.test(segment);
    const isLink = isAfterUser || CREDENTIAL_FOLLOWS.test(previous);
    return isLink || isSecretName(previous) ? through(percent, segment, masker.secret) : segment;
  });
  return authority + redacted.join('/');
}

/** Tells `/token/9f86d081884c` from `/token/refresh` and `/token/17`. */
function looksRandom(segment: string): boolean {
  return segment.length >= 12 && /\d|[a-z][A-Z]/.test(segment);
}
