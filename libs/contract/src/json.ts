import { isInteger, parse } from 'lossless-json';
import type { Cell } from './state.js';

const parseNumber = (digits: string): number | bigint =>
  isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);

/** Whatever walks a parsed value does so by recursion. */
const MAX_DEPTH = 256;

const fitsIn = (levels: number, value: unknown): boolean =>
  typeof value !== 'object' ||
  value === null ||
  (levels > 0 && Object.values(value).every((child) => fitsIn(levels - 1, child)));

/** Parses JSON with integers beyond 2^53 as bigints. Gives undefined for text that is not JSON, or nests too deeply. */
export function parseJson(text: string): unknown {
  try {
    const value = parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
    return fitsIn(MAX_DEPTH, value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Every scalar in a parsed JSON value, under its dotted path. With `lengths`, each list or object also gives `path.length`. */
export function jsonLeaves(value: unknown, { path = '', lengths = false } = {}): [string, Cell][] {
  if (value === undefined) return [];
  if (typeof value === 'bigint') return [[path, { int: String(value) }]];
  if (value === null || typeof value !== 'object') return [[path, value as Cell]];
  const under = (key: string): string => (path ? `${path}.${key}` : key);
  const leaves = Object.entries(value).flatMap(([key, child]) => jsonLeaves(child, { path: under(key), lengths }));
  if (lengths && !Object.hasOwn({ ...value }, 'length')) leaves.push([under('length'), Object.keys(value).length]);
  return leaves;
}
