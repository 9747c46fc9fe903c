import { formValue, through } from '../encodings.js';
import { isSecretName } from '../secret-names.js';
import type { Scope } from './scope.js';

/** A URL-encoded form, query or fragment. */
export function redactForm(text: string, { masker, nested }: Scope, isSecret = isSecretName): string {
  return text.replace(/(?<=^|&)([^&=]*)=([^&]*)/g, (_, name: string, written: string) => {
    return `${name}=${through(formValue, written, isSecret(formValue.decode(name)) ? masker.secret : nested)}`;
  });
}
