import type { Value } from './state/values.js';

export const times = (count: number): string => (count === 2 ? 'twice' : `${count} times`);

export const signed = (step: number): string => (step > 0 ? `+${step}` : String(step));

export function excerpt(text: string, length = 120): string {
  const line = text.trim().replace(/\s+/g, ' ');
  return line.length > length ? `${line.slice(0, length)}…` : line;
}

export const quoted = (value: Value | undefined): string =>
  typeof value === 'string' ? `"${excerpt(value, 60)}"` : String(value ?? null);
