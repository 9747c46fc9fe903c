import { isInteger, parse } from 'lossless-json';
import type { Cell } from './state.js';

const parseNumber = (digits: string): number | bigint =>
  isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);

/** Parses JSON with integers beyond 2^53 as bigints. Gives undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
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
