import { OnceoverError } from '@onceover/contract';
import { parseTarget, type TraceFilter } from '@onceover/recorder/recording';
import type { Filters } from './schemas.js';

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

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

export function originOf(typed?: string): string | undefined {
  if (typed && !/^https?:\/\//i.test(typed))
    throw badInput('upstream', 'expected a URL such as http://localhost:3000.');
  return typed && parseTarget(typed).origin;
}

export const methodOf = (typed?: string): string | undefined =>
  /^(?:\*|any)$/i.test(typed ?? '') ? undefined : typed?.toUpperCase();

export const filterOf = (given: Filters): TraceFilter => ({
  ...given,
  method: methodOf(given.method),
  upstream: originOf(given.upstream),
  since: timeOf('since', given.since),
  until: timeOf('until', given.until),
});
