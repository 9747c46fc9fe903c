import { jsonString, through } from '../encodings.js';
import { isLikelySecretField, looksLikeToken } from '../likely-secrets.js';
import { closingQuote, endOfMatch, Rewriter } from '../rewriter.js';
import { isSecretName } from '../secret-names.js';
import { redactProse } from './prose.js';
import type { Scope } from './scope.js';

const BARE_WORD = /[^\s"{}[\],:]+/y;
const COLON = /\s*:/y;
const PAIR = /(?<=\[\s{0,64})"[\w-]{1,64}"\s{0,64},\s{0,64}"[^"]{0,4096}"\s{0,64}\]/y;
const NUMBER = /^-?\d+(?:\.\d*)?(?:e[+-]?\d*)?$/i;
const KEYWORD = /^(?:true|false|null)$/;
/** Inside a secret object, these describe the secret and are not part of it. */
const DESCRIPTIVE_KEY = /^(?:id|kind|name|scope|status|type)$|_(?:at|id|in|type)$|[a-z](?:At|Id|In|Type)$/;

/** In `{ "name": "password", "value": … }`, one key says what another holds. So do JSON Patch and validation errors. */
const ROLES = new Map<string, 'names' | 'holds'>([
  ...['name', 'Name', 'key', 'Key', 'field', 'param', 'path', 'loc', 'type'].map((key) => [key, 'names'] as const),
  ...['value', 'Value', 'input', 'rejectedValue'].map((key) => [key, 'holds'] as const),
]);

interface Container {
  parent?: Container;
  isList?: boolean;
  /** The container itself stands under a secret name. */
  secret: boolean;
  /** The latest key. Until it has one, that of its parent. */
  key: string;
  role?: 'names' | 'holds';
  valueIsSecret: boolean;
  namesSecret?: boolean;
  /** Where the key that holds its value began. */
  holderAt?: number;
}

/**
 * Edits tokens in place and never parses the whole, so numbers, order and spacing stay and truncation is harmless.
 * `namedLater` has the positions of keys that a first pass found to be secret only after it had passed them.
 */
export function redactJson(text: string, scope: Scope, namedLater?: Set<number>): string {
  const { masker, nested } = scope;
  const rewriter = new Rewriter(text);
  let current: Container = { secret: false, key: '', valueIsSecret: false };
  let missed: Set<number> | undefined;
  let isOAuth: boolean | undefined;
  let at = 0;

  function redactKey(key: string): string {
    current.key = key;
    current.role = ROLES.get(key);
    if (current.role === 'holds') current.holderAt = at;
    current.valueIsSecret =
      isSecretName(key) ||
      (current.secret && !DESCRIPTIVE_KEY.test(key)) ||
      (current.role === 'holds' && (current.namesSecret || !!namedLater?.has(at))) ||
      (key === 'code' && (isOAuth ??= text.includes('"grant_type"'))) ||
      (key === 'number' && isSecretName(`${current.parent?.key} number`));
    return masker.unlessClean(key, redactProse);
  }

  function redactString(value: string): string {
    if (current.role === 'names' && isSecretName(value)) {
      const record = current.isList ? current.parent! : current;
      if (!record.namesSecret && record.holderAt !== undefined) (missed ??= new Set()).add(record.holderAt);
      record.namesSecret = true;
    }
    if (current.valueIsSecret || isLikelySecretField(current.key, value) || isIssued(value))
      return masker.secret(value);
    // A list of pairs, as headers often are.
    if (current.isList && current.parent!.isList && endOfMatch(PAIR, text, at))
      current.valueIsSecret = isSecretName(value);
    return nested(value);
  }

  const isIssued = (value: string): boolean =>
    !!scope.isIssuing && !DESCRIPTIVE_KEY.test(current.key) && looksLikeToken(value);

  function redactNumber(digits: string): string {
    const masked = current.valueIsSecret ? masker.secret(digits) : masker.maskKnown(digits);
    return masked === digits ? digits : `"${masked}${masker.numberMark}"`;
  }

  // Every request comes through this loop, so it makes no object that it can do without.
  for (let end; at < text.length; at = end) {
    const character = text[at];
    end = at + 1;
    if (character === '"') {
      const closing = closingQuote(text, at);
      const next = text[closing + 1];
      const isKey = next === ':' || (next !== ',' && endOfMatch(COLON, text, closing + 1) > 0);
      const written = text.slice(end, closing);
      const redacted = through(jsonString, written, isKey ? redactKey : redactString);
      if (redacted !== written) rewriter.replace(end, closing, redacted);
      end = closing + 1;
    } else if (character === '{' || character === '[') {
      const isList = character === '[';
      const { valueIsSecret, key, role } = current;
      current = { parent: current, isList, secret: valueIsSecret, key, role, valueIsSecret };
    } else if (character === '}' || character === ']') {
      current = current.parent ?? current;
    } else if (character !== ',' && character !== ':' && character !== ' ') {
      const wordEnd = endOfMatch(BARE_WORD, text, at);
      if (wordEnd === 0) continue;
      const word = text.slice(at, (end = wordEnd));
      if (NUMBER.test(word)) rewriter.edit(at, end, redactNumber);
      // It only began like JSON, as a log line may.
      else if (!KEYWORD.test(word)) return redactProse(rewriter.toString(), masker);
    }
  }
  return missed && !namedLater ? redactJson(text, scope, missed) : rewriter.toString();
}
