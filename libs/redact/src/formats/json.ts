import { jsonString, through } from '../encodings.js';
import { closingQuote, matchAt, Rewriter } from '../rewriter.js';
import { isSecretName } from '../secret-names.js';
import { redactProse } from './prose.js';
import type { Scope } from './scope.js';

const TOKEN = /["{}[\]]|[^\s"{}[\],:]+/g;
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
    return masker.unlessClean(key, () => redactProse(key, masker));
  }

  function redactString(value: string): string {
    if (current.key === 'name' || current.key === 'key') current.namesSecret ||= isSecretName(value);
    return current.valueIsSecret ? masker.secret(value) : nested(value);
  }

  function redactNumber(digits: string): string {
    const masked = current.valueIsSecret ? masker.secret(digits) : masker.maskKnown(digits);
    return masked === digits ? digits : `"${masked}"`;
  }

  let end = 0;
  for (let match; (match = matchAt(TOKEN, text, end));) {
    const [token] = match;
    end = match.index + token.length;
    if (token === '"') {
      const closing = closingQuote(text, match.index);
      const redact = matchAt(COLON, text, closing + 1) ? redactKey : redactString;
      rewriter.edit(end, closing, (written) => through(jsonString, written, redact));
      end = closing + 1;
    } else if (token === '{' || token === '[') {
      parents.push(current);
      current = { secret: current.valueIsSecret, valueIsSecret: current.valueIsSecret };
    } else if (token === '}' || token === ']') {
      current = parents.pop() ?? current;
    } else if (NUMBER.test(token)) {
      rewriter.edit(match.index, end, redactNumber);
    } else if (!KEYWORD.test(token)) {
      // It only began like JSON, as a log line may.
      return redactProse(rewriter.toString(), masker);
    }
  }
  return rewriter.toString();
}
