import { readFile, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { OnceoverError } from '@onceover/contract';
import { parseTarget, type TraceFilter } from '@onceover/recorder/recording';
import type { Filters } from './schemas.js';

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const LARGEST_FILE_MIB = 256;

export const badInput = (field: string, problem: string): OnceoverError =>
  new OnceoverError('bad_input', `${field}: ${problem}`);

export function durationOf(field: string, typed: string): number {
  const [, amount, unit] = /^(\d{1,6})(ms|[smhd])$/.exec(typed) ?? [];
  if (!unit) throw badInput(field, `"${typed}" is not a length of time such as 30s, 10m or 2h.`);
  return Number(amount) * UNITS[unit]!;
}

function timeOf(field: string, typed?: string): number | undefined {
  if (typed === undefined) return undefined;
  if (/^\d+[a-z]+$/.test(typed)) return Date.now() - durationOf(field, typed);
  if (/^\d{4}-\d\d-\d\d/.test(typed) && Date.parse(typed) >= 0) return Date.parse(typed);
  throw badInput(field, `"${typed}" is neither an ISO date nor an age such as 10m.`);
}

export const originOf = (typed?: string): string | undefined => typed && parseTarget(typed).origin;

export const methodOf = (typed?: string): string | undefined =>
  /^(?:\*|any)$/i.test(typed ?? '') ? undefined : typed?.toUpperCase();

export const filterOf = (given: Filters): TraceFilter => ({
  ...given,
  method: methodOf(given.method),
  upstream: originOf(given.upstream),
  since: timeOf('since', given.since),
  until: timeOf('until', given.until),
});

/** The parser's own message is not shown, since it quotes the file, which may hold secrets. */
export async function readDocument(
  file: string,
  cwd: string,
  parse: (text: string) => unknown = JSON.parse,
): Promise<unknown> {
  const path = resolve(cwd, file);
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) throw badInput(file, 'no such file. Check the path.');
  if (stats.size > LARGEST_FILE_MIB * 2 ** 20)
    throw badInput(file, `is over the limit of ${LARGEST_FILE_MIB} MiB. Split it.`);
  const text = await readFile(path, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    throw badInput(file, `cannot be read (${code}).`);
  });
  try {
    return parse(text.replace(/^\uFEFF/, ''));
  } catch {
    throw badInput(file, 'does not parse. Check that it is the right file, and whole.');
  }
}
