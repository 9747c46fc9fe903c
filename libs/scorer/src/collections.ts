export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Cancels equal items against each other, one for one, and gives what is left on each side. */
export function unmatched<Item>(
  expected: readonly Item[],
  found: readonly Item[],
  keyOf: (item: Item) => string,
): { missing: Item[]; extra: Item[] } {
  const waiting = groupBy(expected, keyOf);
  const extra = found.filter((item) => waiting.get(keyOf(item))?.pop() === undefined);
  return { missing: [...waiting.values()].flat(), extra };
}

export function sameItems<Item>(a: readonly Item[], b: readonly Item[], keyOf: (item: Item) => string): boolean {
  return a.length === b.length && unmatched(a, b, keyOf).extra.length === 0;
}
