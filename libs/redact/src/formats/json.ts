import { jsonString, through } from '../encodings.js';
import { closingQuote, endOfMatch, Rewriter } from '../rewriter.js';
import { isSecretName } from '../secret-names.js';
import { redactProse } from './prose.js';
import type { Scope } from './scope.js';

const BARE_WORD = /[^\s"{}[\],:]+/y;
const COLON = /\s*:/y;
const NUMBER = /^-?\d+(?:\.\d*)?(?:e[+-]?\d*)?$/i;
const KEYWORD = /^(?:true|false|null)$/;
/** Inside a secret object, these describe the secret and are not part of it. */
const DESCRIPTIVE_KEY = /^(?:id|kind|name|scope|status|type)$|_(?:at|id|in|type)$|[a-z](?:At|Id|In|Type)$/;

interface Container {
  /** The container itself stands under a secret name. */
  secret: boolean;
  key?: string;
  valueIsSecret: boolean;
  /** It began like `{ "name": "password", …`, so its `value` is one. */
  namesSecret?: boolean;
}

/** Edits tokens in place and never parses the whole, so numbers, order and spacing stay and truncation is harmless. */
export function redactJson(text: string, { masker, nested }: Scope): string {
  const rewriter = new Rewriter(text);
  const parents: Container[] = [];
  let current: Container = { secret: false, valueIsSecret: false };

  function redactKey(key: string): string {
    current.key = key;
    current.valueIsSecret =
      isSecretName(key) || (current.secret && !DESCRIPTIVE_KEY.test(key)) || (key === 'value' && !!current.namesSecret);
    return masker.unlessClean(key, redactProse);
  }

  function redactString(value: string): string {
    if (current.key === 'name' || current.key === 'key') current.namesSecret ||= isSecretName(value);
    return current.valueIsSecret ? masker.secret(value) : nested(value);
  }

  function redactNumber(digits: string): string {
    const masked = current.valueIsSecret ? masker.secret(digits) : masker.maskKnown(digits);
    return masked === digits ? digits : `"${masked}${masker.numberMark}"`;
  }

  // Every request comes through this loop, so it makes no object that it can do without.
  for (let at = 0, end; at < text.length; at = end) {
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
      parents.push(current);
      current = { secret: current.valueIsSecret, valueIsSecret: current.valueIsSecret };
    } else if (character === '}' || character === ']') {
      current = parents.pop() ?? current;
    } else if (character !== ',' && character !== ':' && character !== ' ') {
      const wordEnd = endOfMatch(BARE_WORD, text, at);
      if (wordEnd === 0) continue;
      const word = text.slice(at, (end = wordEnd));
      if (NUMBER.test(word)) rewriter.edit(at, end, redactNumber);
      // It only began like JSON, as a log line may.
      else if (!KEYWORD.test(word)) return redactProse(rewriter.toString(), masker);
    }
  }
  return rewriter.toString();
}
