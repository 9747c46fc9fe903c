import { formValue, through } from '../encodings.js';
import { isLikelySecretField } from '../likely-secrets.js';
import { isSecretName } from '../secret-names.js';
import type { Scope } from './scope.js';

const isSecretField = (name: string, value: string): boolean => isSecretName(name) || isLikelySecretField(name, value);

/** A URL-encoded form, query or fragment. */
export function redactForm(text: string, { masker, nested }: Scope, isSecret = isSecretField): string {
  // OAuth's `code` may have any look. Its neighbour gives it away.
  const isOAuth = text.includes('code=') && /(?:^|&)grant_type=/.test(text);
  return text.replace(/(?<=^|&)([^&=]*)=([^&]*)/g, (_, name: string, written: string) => {
    const redact = (value: string): string =>
      isSecret(formValue.decode(name), value) || (isOAuth && name === 'code') ? masker.secret(value) : nested(value);
    return `${name}=${through(formValue, written, redact)}`;
  });
}
