import { literally, mapStrings, type CaseInput } from '@onceover/contract';
import { createRedactor, isSecretName } from '@onceover/redact';
import type { Bindings } from './bindings.js';

const PLACEHOLDER = /^(\w+[ =])?\{[\w.-]+\}$/;
/** A shorter secret is too likely to be part of some other word. */
const MIN_SOUGHT_LENGTH = 8;
/** These say where a value is found, and hold none. */
const NAMES_ONLY = ['capture', 'from_request', 'control_from_request', 'from_reply'];
const isAddress = (key: string): boolean => key === 'selector' || key.startsWith('wait_for') || key === 'click';

/** Each value under a secret's name: in a field, typed into a control, or after an option such as `--token`. */
function findSecrets(value: unknown, found: Map<string, string>, name = ''): Map<string, string> {
  if (typeof value === 'string' || typeof value === 'number') {
    if (isSecretName(name) && value !== '' && !PLACEHOLDER.test(String(value))) found.set(String(value), name);
  } else if (Array.isArray(value)) {
    const optionBefore = (index: number): string | undefined => /^--?([\w-]+)$/.exec(String(value[index - 1]))?.[1];
    value.forEach((item, index) => findSecrets(item, found, optionBefore(index) ?? name));
  } else if (value && typeof value === 'object') {
    const { selector } = value as { selector?: unknown };
    const control = String(selector)
      .split(/[^\w-]+/)
      .find(isSecretName);
    for (const [key, item] of Object.entries(value))
      if (!NAMES_ONLY.includes(key)) findSecrets(item, found, key === 'value' ? (control ?? '') : key);
  }
  return found;
}

/** The text around each secret that the redactor knows by its form, and at odd places the secrets. */
function splitAtSecrets(text: string): string[] {
  const redactor = createRedactor({ keep: /\{[\w.-]+\}/ });
  const kept = redactor.text(redactor.body(text)).split(/\[secret:\w+\]/);
  if (kept.length === 1) return [text];
  const around = new RegExp(`^${kept.map((part) => `(${literally(part)})`).join('(.+?)')}$`, 's');
  return around.exec(text)?.slice(1) ?? ['', text, ''];
}

export function withoutSecrets(input: CaseInput, bindings: Bindings): CaseInput {
  const secrets = [...findSecrets(input, new Map())].sort(([a], [b]) => b.length - a.length);
  const bind = (value: string, name: string): string => bindings.take(value, name, `a secret, in ${name}`);
  const spelled = JSON.parse(JSON.stringify(input), (key, value: unknown) =>
    typeof value === 'number' &&
    secrets.some(([secret, name]) => secret === `${value}` && [name, 'value'].includes(key))
      ? String(value)
      : value,
  ) as CaseInput;
  return mapStrings(spelled, (text, key) => {
    if (isAddress(key)) return text;
    const whole = secrets.find(([secret]) => secret === text);
    if (whole) return bind(...whole);
    const sought = secrets.filter(([secret]) => secret.length >= MIN_SOUGHT_LENGTH && text.includes(secret));
    // A secret that is a plain word, such as "password", is also the name of routes and fields.
    const rest = sought
      .filter(([secret]) => !isSecretName(secret))
      .reduce((result, [secret, name]) => result.replaceAll(secret, bind(secret, name)), text);
    return splitAtSecrets(rest)
      .map((part, index) => (index % 2 ? bind(part, `${key} secret`) : part))
      .join('');
  });
}
