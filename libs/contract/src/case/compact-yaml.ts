import { Document, isScalar, visit } from 'yaml';

const MAX_INLINE = 90;

/** Small mappings and lists of words stay on one line. */
export function compactYaml(value: unknown): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(role, node, ancestors) {
      const isLeaf = node.items.every((item) => isScalar(item) || isScalar((item as { value?: unknown }).value));
      const isShort = JSON.stringify(node).length <= MAX_INLINE;
      const isStep = typeof role === 'number' && node.items.length === 1;
      if (isLeaf && isShort && !isStep && ancestors.length > 1) node.flow = true;
    },
  });
  return document.toString({ lineWidth: 0, singleQuote: true, flowCollectionPadding: false });
}
