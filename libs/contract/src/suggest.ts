import { distance } from 'fastest-levenshtein';

const plain = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

/** The mend for a word that is not one of `known`: the nearest known word, or else all of them. */
export function suggest(word: string, known: readonly string[]): string {
  const typed = plain(word.slice(0, 100));
  const [nearest] = known
    .map((name) => ({ name, edits: distance(typed, plain(name)) }))
    .filter(({ name, edits }) => edits <= Math.min(3, Math.floor(name.length / 2)))
    .sort((a, b) => a.edits - b.edits);
  return nearest ? `Did you mean "${nearest.name}"?` : `Use one of: ${known.join(', ')}.`;
}
