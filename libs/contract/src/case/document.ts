import { isMap, isNode, isPair, isScalar, LineCounter, parseDocument, Scalar, visit } from 'yaml';
import type { Document, ErrorCode, Node, YAMLMap } from 'yaml';
import { messageOf } from '../errors.js';
import { CaseError } from './case-error.js';

const MAX_DEPTH = 64;
const MAX_ALIASES = 200;
/** Under these keys a number is a number. Elsewhere `007`, `1.50` and `True` are text, and keep their spelling. */
const VALUE_KEYS = new Set<unknown>(['json', 'expect', 'reload']);

const QUOTE_IT = 'Put a value that starts with a symbol, or holds braces or ": ", in quotes.';
const STRAY_HASH = "YAML reads an unquoted # as a comment. Put the value in quotes, or a space after a comment's #.";
const NO_BREAK_SPACE = 'has a no-break space, as pasted text may. Type a plain space in its place.';
const NO_COMMENTS = 'JSON has no comments. Remove it.';
/** Causes that the parser trips over only later, or names badly. */
const SUSPECT_LINES: [RegExp, string][] = [
  [/^[^#[{]*[[{][^#]*(?<=[:,[] *)#\w.*[\]}]/, STRAY_HASH],
  [/^```/, 'is a Markdown fence. Remove it, and the closing one.'],
  [/^\s*\/[/*]\s/, NO_COMMENTS],
  [/^[ \w-]*:?\u00A0/, NO_BREAK_SPACE],
];
const MENDS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Remove one of the two, or start a new step with "- ".',
  BAD_DQ_ESCAPE: 'Write \\\\ for a backslash, or use single quotes.',
  BAD_INDENT: 'Line up the items of one level, and close every bracket.',
  MULTIPLE_DOCS: 'Keep one case in each file.',
  UNEXPECTED_TOKEN: QUOTE_IT,
  BAD_SCALAR_START: QUOTE_IT,
  TAG_RESOLVE_FAILED: QUOTE_IT,
  BLOCK_AS_IMPLICIT_KEY: QUOTE_IT,
};

export interface CaseDocument {
  value: unknown;
  lineOf(path: readonly unknown[]): number | undefined;
}

/** YAML reads an unquoted `{intent}` as a mapping with one valueless key. People mean the placeholder. */
function asPlaceholder({ flow, items: [only, other], range }: YAMLMap): Scalar | undefined {
  if (!flow || !only || other || only.value !== null || !isScalar(only.key)) return undefined;
  return Object.assign(new Scalar(`{${String(only.key.value)}}`), { range });
}

function deepestNodeOn(document: Document, path: readonly unknown[]): Node | undefined {
  for (let length = path.length; length > 0; length--) {
    const parent = document.getIn(path.slice(0, length - 1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path[length - 1])?.key
      : document.getIn(path.slice(0, length), true);
    if (isNode(node)) return node;
  }
  return document.contents ?? undefined;
}

/** Reads YAML, and so JSON too, keeping the line of every field. */
export function readDocument(text: string, file: string): CaseDocument {
  const source = text.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false, merge: true, logLevel: 'silent' });
  const lineAt = (offset: number | undefined): number | undefined =>
    offset === undefined ? undefined : lineCounter.linePos(offset).line;
  const refuse = (message: string, offset?: number): never => {
    throw new CaseError([{ file, line: lineAt(offset), field: '', message }]);
  };
  const tooDeep = `is nested more than ${MAX_DEPTH} levels deep. Flatten it.`;

  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (error?.code === 'RESOURCE_EXHAUSTION') refuse(tooDeep);
  for (const [index, line] of error ? source.split('\n', lineAt(error.pos[0])).entries() : []) {
    const cause = SUSPECT_LINES.find(([pattern]) => pattern.test(line.slice(0, 500)));
    if (cause) refuse(cause[1], lineCounter.lineStarts[index]);
  }
  if (error) refuse(`${error.message}. ${MENDS[error.code] ?? 'Mend the syntax on this line.'}`, error.pos[0]);
  if (!document.contents) refuse('is empty. A case needs app:, state: and journey:.');

  visit(document, {
    Collection(_, node, ancestors) {
      if (ancestors.filter((ancestor) => !isPair(ancestor)).length > MAX_DEPTH) refuse(tooDeep, node.range?.[0]);
      return isMap(node) ? asPlaceholder(node) : undefined;
    },
    Alias(_, node, ancestors) {
      const target = node.resolve(document);
      if (!target) refuse(`*${node.source} names no anchor. ${QUOTE_IT}`, node.range?.[0]);
      else if (ancestors.includes(target)) refuse('an alias refers to itself. Remove it.', node.range?.[0]);
    },
    Scalar(role, node, ancestors) {
      const [start = 0, end = 0] = node.range ?? [];
      if (node.type === 'PLAIN' && typeof node.value === 'string') {
        if (role === 'key' && /(^|:)\u00A0/.test(node.value)) refuse(NO_BREAK_SPACE, start);
        // `click: form #buy` would quietly click the form.
        if (/^[ \t]+#\w/.test(source.slice(end, end + 80))) refuse(STRAY_HASH, start);
        if (/^\/[/*]\s/.test(node.value) && /\.json$/i.test(file)) refuse(NO_COMMENTS, start);
      }
      if (!['number', 'boolean'].includes(typeof node.value) || String(node.value) === node.source) return;
      const isValue = ancestors.some((pair) => isPair(pair) && isScalar(pair.key) && VALUE_KEYS.has(pair.key.value));
      if (!isValue) node.value = node.source;
      else if (typeof node.value === 'number' && !(Math.abs(node.value) <= Number.MAX_SAFE_INTEGER))
        refuse(`${node.source} would lose digits. Put it in quotes, or send it with body:.`, node.range?.[0]);
    },
  });

  try {
    const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
    return { value, lineOf: (path) => lineAt(deepestNodeOn(document, path)?.range?.[0]) };
  } catch (problem) {
    return refuse(`${messageOf(problem)}. Write the values out in place of the aliases.`);
  }
}
