import { createHash } from 'node:crypto';
import { isMapping } from './case/fields.js';

const sortKeys = (_: string, value: unknown): unknown =>
  isMapping(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** The SHA-256 of a JSON value, whatever the order of its keys. */
export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value, sortKeys)).digest('hex');
}
