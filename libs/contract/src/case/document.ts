import { isMap, isNode, isPair, isScalar, LineCounter, parseDocument, Scalar, visit } from 'yaml';
import type { Document, ErrorCode, Node, YAMLMap } from 'yaml';
import { messageOf } from '../errors.js';
import { CaseError } from './case-error.js';

const MAX_DEPTH = 64;
const MAX_ALIASES = 200;
/** Under these keys a number is a number. Elsewhere `007` and `1.50` are text, and keep their spelling. */
const VALUE_KEYS = new Set<unknown>(['json', 'expect']);

const QUOTE_IT = 'Put a value that starts with a brace or bracket, or holds ": ", in quotes.';
const MENDS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Remove one of the two, or start a new step with "- ".',
  BAD_DQ_ESCAPE: 'Write \\\\ for a backslash, or use single quotes.',
  BAD_INDENT: 'Line up the items of one level, and close every bracket.',
  MULTIPLE_DOCS: 'Keep one case in each file.',
  UNEXPECTED_TOKEN: QUOTE_IT,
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
export function readDocument(source: string, file: string): CaseDocument {
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false, merge: true, logLevel: 'silent' });
  const lineAt = (offset: number | undefined): number | undefined =>
    offset === undefined ? undefined : lineCounter.linePos(offset).line;
  const refuse = (message: string, offset?: number): never => {
    throw new CaseError([{ file, line: lineAt(offset), field: '', message }]);
  };
  const tooDeep = `is nested more than ${MAX_DEPTH} levels deep. Flatten it.`;

  const [error] = document.errors;
  if (error?.code === 'RESOURCE_EXHAUSTION') refuse(tooDeep);
  if (error) refuse(`${error.message}. ${MENDS[error.code] ?? 'Mend the syntax on this line.'}`, error.pos[0]);

  visit(document, {
    Collection(_, node, ancestors) {
      if (ancestors.filter((ancestor) => !isPair(ancestor)).length > MAX_DEPTH) refuse(tooDeep, node.range?.[0]);
      return isMap(node) ? asPlaceholder(node) : undefined;
    },
    Alias(_, node, ancestors) {
      const target = node.resolve(document);
      if (target && ancestors.includes(target)) refuse('an alias refers to itself. Remove it.', node.range?.[0]);
    },
    Scalar(_, node, ancestors) {
      if (typeof node.value !== 'number' || String(node.value) === node.source) return;
      const isValue = ancestors.some((pair) => isPair(pair) && isScalar(pair.key) && VALUE_KEYS.has(pair.key.value));
      if (!isValue) node.value = node.source;
      else if (Math.abs(node.value) > Number.MAX_SAFE_INTEGER || Number.isNaN(node.value))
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
