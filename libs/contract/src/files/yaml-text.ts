import { CST, isAlias, isCollection, isMap, isNode, isPair, isScalar, Lexer, LineCounter, parseDocument } from 'yaml';
import type { Document, ErrorCode, YAMLMap } from 'yaml';
import { messageOf } from '../errors.js';
import { NO_COMMENTS, refuser, tooDeep, tooMany, type FileKind, type Refuse } from './file-kind.js';

/** The parser looks each one up in a list of all the others. */
const MAX_ALIASES = 10_000;
const WRITE_OUT = 'Write the values out in place of the aliases.';

const QUOTE_IT = 'Put a value that starts with a symbol, or holds braces or ": ", in quotes.';
export const STRAY_HASH =
  "YAML reads an unquoted # as a comment. Put the value in quotes, or a space after a comment's #.";
export const NO_BREAK_SPACE = 'has a no-break space, as pasted text may. Type a plain space in its place.';
/** Causes that the parser trips over only later, or names badly. */
const SUSPECT_LINES: [RegExp, string][] = [
  [/^[^#[{]*[[{][^#]*#(?<=[:,[] *#)\w.*[\]}]/, STRAY_HASH],
  [/^```/, 'is a Markdown fence. Remove it, and the closing one.'],
  [/^\s*\/[/*]\s/, NO_COMMENTS],
  [/^[ \w-]*:?\u00A0/, NO_BREAK_SPACE],
];
const MENDS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_DQ_ESCAPE: 'Write \\\\ for a backslash, or use single quotes.',
  BAD_INDENT: 'Line up the items of one level, and close every bracket.',
  MULTIPLE_DOCS: 'Keep one document in each file.',
  UNEXPECTED_TOKEN: QUOTE_IT,
  BAD_SCALAR_START: QUOTE_IT,
  TAG_RESOLVE_FAILED: QUOTE_IT,
  BLOCK_AS_IMPLICIT_KEY: QUOTE_IT,
};

export interface YamlText {
  document: Document;
  /** The text that the document's offsets are in. */
  source: string;
  lineAt(offset: number): number;
  refuse: Refuse;
  toValue(): unknown;
}

/** The lexer needs constant memory, where the parser keeps hundreds of bytes for each token. */
function surveyTokens(source: string, kind: FileKind, refuse: Refuse): void {
  let [tokens, aliases, depth] = [0, 0, 0];
  for (const token of new Lexer().lex(source)) {
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') depth--;
    else if (token === CST.FLOW_END) depth = 0;
    else if (token[0] === '*' && ++aliases > MAX_ALIASES)
      refuse(`has more than ${MAX_ALIASES.toLocaleString('en-US')} aliases. ${WRITE_OUT}`);
    if (depth > kind.maxDepth) refuse(tooDeep(kind));
    if (token !== CST.SCALAR && ++tokens > kind.maxItems) refuse(tooMany(kind, 'words, marks and spaces'));
  }
}

/** The parser's own check compares every key with every other. */
function assertUniqueKeys({ items }: YAMLMap, refuse: Refuse): void {
  const seen = new Set<unknown>();
  for (const key of items.map((pair) => pair.key).filter(isScalar)) {
    if (seen.has(key.value))
      refuse('Map keys must be unique. Remove one of the two, or start a new item with "- ".', key.range?.[0]);
    seen.add(key.value);
  }
}

interface Extent {
  depth: number;
  values: number;
  characters: number;
}

/** Holds the document to its limits as it would be with every alias written out, without writing any out. */
function surveyNodes(document: Document, kind: FileKind, refuse: Refuse): void {
  const anchors = new Map<string, { extent?: Extent }>();
  const measure = (node: unknown): Extent => {
    const extent = { depth: 0, values: 1, characters: 0 };
    if (!isNode(node)) return extent;
    const [start = 0, end = 0] = node.range ?? [];
    if (isAlias(node)) {
      const anchor = anchors.get(node.source) ?? refuse(`*${node.source} names no anchor. ${QUOTE_IT}`, start);
      return anchor.extent ?? refuse('an alias refers to itself. Remove it.', start);
    }
    const anchor: { extent?: Extent } = {};
    if (node.anchor) anchors.set(node.anchor, anchor);
    if (isMap(node)) assertUniqueKeys(node, refuse);
    if (!isCollection(node)) return (anchor.extent = { ...extent, characters: end - start });
    for (const child of node.items.flatMap((item) => (isPair(item) ? [item.key, item.value] : [item]))) {
      const { depth, values, characters } = measure(child);
      extent.depth = Math.max(extent.depth, depth);
      extent.values += values;
      extent.characters += characters;
    }
    if (++extent.depth > kind.maxDepth) refuse(tooDeep(kind), start);
    if (extent.values > kind.maxItems || extent.characters > kind.maxMiB * 2 ** 20)
      refuse(`is too large once its aliases are expanded. Use fewer aliases, or smaller anchors.`, start);
    return (anchor.extent = extent);
  };
  measure(document.contents);
}

/** Reads YAML, and so JSON too, within the limits of its kind. */
export function parseYamlText(text: string, file: string, kind: FileKind): YamlText {
  const source = text.replace(/\r\n?/g, '\n');
  const refuse = refuser(kind, file, source);
  // A text this short cannot hold too much of anything, and its depth is measured once it is parsed.
  if (source.length > MAX_ALIASES) surveyTokens(source, kind, refuse);
  const lineCounter = new LineCounter();
  const options = { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false, logLevel: 'error' } as const;
  let document: Document;
  try {
    document = parseDocument(source, options);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return refuse(tooDeep(kind));
  }
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;

  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (error?.code === 'RESOURCE_EXHAUSTION') refuse(tooDeep(kind));
  for (const [index, line] of error ? source.split('\n', lineAt(error.pos[0])).entries() : []) {
    const cause = SUSPECT_LINES.find(([pattern]) => pattern.test(line.slice(0, 500)));
    if (cause) refuse(cause[1], lineCounter.lineStarts[index]);
  }
  if (error) {
    const cause = error.code === 'MULTIPLE_DOCS' ? 'A second document starts here' : error.message.slice(0, 200);
    refuse(`${cause}. ${MENDS[error.code] ?? 'Mend the syntax on this line.'}`, error.pos[0]);
  }
  surveyNodes(document, kind, refuse);

  const toValue = (): unknown => {
    try {
      return document.toJS({ maxAliasCount: -1 });
    } catch (problem) {
      return refuse(`${messageOf(problem)}. ${WRITE_OUT}`);
    }
  };
  return { document, source, lineAt, refuse, toValue };
}
