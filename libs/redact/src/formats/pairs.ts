import { formValue, jsonString, percent, through } from '../encodings.js';
import type { Masker } from '../masker.js';
import { MASK } from '../masks.js';
import { closingQuote, matchAt, nextIndex, Rewriter } from '../rewriter.js';
import { isCredentialName, isSecretName } from '../secret-names.js';
import { redactCookies } from './cookies.js';

export const AUTH_SCHEME = /(?:AWS4-HMAC-SHA256|ApiKey|Basic|Bearer|Digest|DPoP|Negotiate|NTLM|OAuth|Token) +/iy;

/** A mask reads like a pair itself, so it is matched first and skipped. */
const NAME = new RegExp(
  String.raw`${MASK.source}|(?<![\w.-])([\w.-]+)\\?["']?\]?[ \t]{0,16}(?:=>|:(?!:|//)|=(?!=))[ \t]{0,16}`,
  'g',
);
/** A command's option and the space after it, unless another option, a variable or a placeholder follows. */
export const OPTION = /(?<![\w-])--([a-z][\w-]*)[ \t]{1,16}(?![-<|&; \t]|["']?\$)/g;
const ALREADY_MASKED = new RegExp(MASK.source, 'y');
const OPENS_STRUCTURE = /[[{](?:[\s"'[\]{}]|\\"|$)/y;
const LINE_END = /[\r\n]/g;
const COOKIES_END = /[\r\n]|(?<!=)["'](?!;)/g;
const ESCAPED_STRING_END = /(?<!\\)\\"|[\r\n]/g;
const PARAMETER_END = /[\s"'<>&#]/g;
/** A password may contain punctuation, so that ends a value only before a space or another pair. */
const WORD_END = /[\s"'<]|\\["nr]|[,;&?](?=\s|$|["']|[\w.-]{1,64}[=:])/g;
/** YAML's `|` or `>`, which puts the value on the indented lines below. */
const BLOCK_START = /[|>][+-]?\r?\n( {1,64})(?! )/y;
const OPENER: Record<string, string> = { ')': '(', ']': '[', '}': '{' };

/** `password=…`, `token: …` and `"secret": "…"` in text that follows no one format. */
export function redactPairs(text: string, masker: Masker, naming = NAME): string {
  const rewriter = new Rewriter(text);
  let position = 0;
  for (let match; (match = matchAt(naming, text, position));) {
    position = match.index + match[0].length;
    const name = match[1];
    const inQuery = /[?&]/.test(text[match.index - 1] ?? '');
    if (!name || !(inQuery ? isCredentialName : isSecretName)(name)) continue;
    const value = readValue(text, position, name, inQuery, masker);
    if (!value) continue;
    rewriter.edit(value.start, value.end, value.redact);
    position = value.end;
  }
  return rewriter.toString();
}

interface Value {
  start: number;
  end: number;
  redact(written: string): string;
}

function readValue(text: string, at: number, name: string, inQuery: boolean, masker: Masker): Value | undefined {
  const isCookie = /^(?:set-)?cookie$/i.test(name);
  const hide = isCookie ? (value: string) => redactCookies(name, value, masker) : masker.secret;
  const afterScheme = (index: number) => index + (matchAt(AUTH_SCHEME, text, index)?.[0].length ?? 0);
  const unescaping = (written: string) => through(jsonString, written, hide);

  if (text[at] === '"' || text[at] === "'") {
    const closing = closingQuote(text, at);
    const start = afterScheme(at + 1);
    // With no closing quote, the rest of the text is not taken for the value.
    return { start, end: closing < text.length ? closing : nextIndex(LINE_END, text, start), redact: unescaping };
  }
  if (text.startsWith('\\"', at)) {
    const start = afterScheme(at + 2);
    const redact = (written: string) => through(jsonString, written, unescaping);
    return { start, end: nextIndex(ESCAPED_STRING_END, text, start), redact };
  }
  if (isCookie) return { start: at, end: nextIndex(COOKIES_END, text, at), redact: hide };

  const block = matchAt(BLOCK_START, text, at);
  if (block) {
    const start = at + block[0].length;
    return { start, end: nextIndex(new RegExp(`\\r?\\n(?!${block[1]})`, 'g'), text, start), redact: hide };
  }

  const start = afterScheme(at);
  if (matchAt(ALREADY_MASKED, text, start) || matchAt(OPENS_STRUCTURE, text, start)) return undefined;
  const word = text.slice(start, nextIndex(inQuery ? PARAMETER_END : WORD_END, text, start));
  const redact = (written: string) => through(inQuery ? formValue : percent, written, hide);
  return { start, end: start + withoutCloser(word).length, redact };
}

/** The bracket in `(token=abc)` is not part of the value. The one in `token={id}` is. */
function withoutCloser(word: string): string {
  const opener = OPENER[word.at(-1) ?? ''];
  return opener && !word.includes(opener) ? word.slice(0, -1) : word;
}
