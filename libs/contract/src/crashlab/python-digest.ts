import { createHash } from 'node:crypto';
import { isLosslessNumber } from 'lossless-json';

const ascii = (text: string): string =>
  JSON.stringify(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Python sorts by code point, as UTF-8 does. */
const byCodePoint = ([a]: [string, unknown], [b]: [string, unknown]): number => Buffer.from(a).compare(Buffer.from(b));

function canonical(value: unknown): string {
  if (typeof value === 'string') return ascii(value);
  if (value === null || typeof value !== 'object' || isLosslessNumber(value)) return String(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  const fields = Object.entries(value).sort(byCodePoint);
  return `{${fields.map(([name, item]) => `${ascii(name)}:${canonical(item)}`).join()}}`;
}

/** CrashLab's digest of a value that lossless-json parsed. Numbers keep their spelling, as Python tells 5.0 from 5. */
export const pythonDigest = (value: unknown): string => createHash('sha256').update(canonical(value)).digest('hex');
