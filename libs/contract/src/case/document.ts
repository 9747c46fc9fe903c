import { isMap, isNode, isPair, isScalar, Scalar, visit } from 'yaml';
import type { Document, Node, YAMLMap } from 'yaml';
import { NO_COMMENTS } from '../files/file-kind.js';
import { NO_BREAK_SPACE, parseYamlText, STRAY_HASH } from '../files/yaml-text.js';
import { CASE_FILE } from './case-file-kind.js';

/** Under these keys a number is a number. Elsewhere `007`, `1.50` and `True` are text, and keep their spelling. */
const VALUE_KEYS = new Set<unknown>(['json', 'expect', 'reload']);

export interface CaseDocument {
  value: unknown;
  lineOf(path: readonly unknown[]): number | undefined;
}

/** YAML reads an unquoted `{intent}` as a mapping with one valueless key. People mean the placeholder. */
function asPlaceholder({ flow, items: [only, other], range, anchor }: YAMLMap): Scalar | undefined {
  if (!flow || !only || other || only.value !== null || !isScalar(only.key)) return undefined;
  return Object.assign(new Scalar(`{${String(only.key.value)}}`), { range, anchor });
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
  const { document, source, lineAt, refuse, toValue } = parseYamlText(text, file, CASE_FILE);
  if (!document.contents) refuse('is empty. A case needs app:, state: and journey:.');

  visit(document, {
    Map: (_, node) => asPlaceholder(node),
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

  const lineOf: CaseDocument['lineOf'] = (path) => {
    const offset = deepestNodeOn(document, path)?.range?.[0];
    return offset === undefined ? undefined : lineAt(offset);
  };
  return { value: toValue(), lineOf };
}
