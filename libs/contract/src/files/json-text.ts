import { messageOf } from '../errors.js';
import { NO_COMMENTS, refuser, tooDeep, tooMany, type FileKind, type Refuse } from './file-kind.js';

const NOT_A_NUMBER = 'JSON has no NaN, Infinity or None. Write a number or null.';
const STRAYS = new Map([
  ['/', NO_COMMENTS],
  ['#', NO_COMMENTS],
  ['`', 'is a Markdown fence. Remove it, and the closing one.'],
  ['N', NOT_A_NUMBER],
  ['I', NOT_A_NUMBER],
  ["'", 'JSON needs double quotes. Replace the single ones.'],
  ['\u201C', 'has a curly quote, as pasted text may. Type a straight one in its place.'],
  ['\u00A0', 'has a no-break space, as pasted text may. Type a plain space in its place.'],
]);
const CUT_SHORT = 'ends before its JSON does. It may have been cut short: save it again.';

/** The index of the quote that ends a string, or -1. */
function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let slashes = 0;
    while (text[at - slashes - 1] === '\\') slashes++;
    if (slashes % 2 === 0) return at;
  }
  return -1;
}

/** Measures the text in constant memory, before a parser builds anything, and names the usual slips. */
function survey(text: string, kind: FileKind, refuse: Refuse): { isOpen: boolean } {
  let [depth, values, last] = [0, 0, ''];
  for (let at = 0; at < text.length; at++) {
    const mark = text[at]!;
    if (mark === ' ' || mark === '\n' || mark === '\t' || mark === '\r') continue;
    if (mark === '"') {
      at = closingQuote(text, at);
      if (at < 0) return { isOpen: true };
    } else if (mark === '{' || mark === '[') {
      if (++depth > kind.maxDepth) refuse(tooDeep(kind), at);
    } else if (mark === '}' || mark === ']') {
      if (last === ',') refuse('JSON allows no comma before a closing bracket. Remove it.', at);
      depth--;
    } else if (STRAYS.has(mark) && (last !== '' || !/\w/.test(mark))) refuse(STRAYS.get(mark)!, at);
    else if (last === '') refuse(`is not JSON. ${kind.whenOther ?? 'Check that it is the right file.'}`);
    if ((mark === ',' || mark === '[' || mark === '{') && ++values > kind.maxItems) refuse(tooMany(kind, 'values'));
    last = mark;
  }
  if (last === '') refuse('is empty. Check that it is the right file.');
  return { isOpen: depth > 0 };
}

/** The parser's own message is not shown, since it quotes the file, which may hold secrets. */
export function parseJsonText(text: string, file: string, kind: FileKind): unknown {
  const refuse = refuser(kind, file, text);
  const { isOpen } = survey(text, kind, refuse);
  try {
    return JSON.parse(text);
  } catch (error) {
    const position = /at position (\d+)(?: \(.*\))?$/.exec(messageOf(error))?.[1];
    if (isOpen && !(Number(position) < text.trimEnd().length)) return refuse(CUT_SHORT);
    const mend = 'Check its commas and quotes, and write \\\\ for a backslash.';
    return refuse(`is not valid JSON. ${mend}`, position ? Number(position) : undefined);
  }
}
