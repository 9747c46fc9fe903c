/** Rewrites times so that two moments of one run compare equal, while a time moved by hours or days does not. */
export type Clock = (value: string | number | bigint, column: string) => string | number | bigint;

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const DATE_TIME = /(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:[.,]\d+)?/g;
const TIME_OF_DAY = /\b\d{1,2}:\d\d:\d\d(?:\.\d+)?/g;
const LONG_NUMBER = /(?<!\d)\d{10,19}(?!\d)/g;
const TIME_COLUMN =
  /(_at|At|_on|_ts)$|^(at|ts|exp)$|time|date|stamp|expir|until|unix|deadline|created|updated|modified/;
/** Milliseconds in a tick of each unit that epochs are counted in. */
const EPOCH_UNITS = [1000, 1, 1e-3, 1e-6];

export function clockOf(run: { startedAt: string; durationMs: number }): Clock {
  // Times cut to the minute may lie just before the start.
  const origin = Date.parse(run.startedAt) - MINUTE - 1000;
  // Zones and lifetimes are whole quarters of an hour, so "now plus either" stays within one slot during a run.
  const slot = run.durationMs < 13 * MINUTE ? 15 * MINUTE : DAY;
  const label = (ms: number): string =>
    Math.abs(ms - origin) < 59 * MINUTE ? '<now>' : `<time ${Math.floor((ms - origin) / slot)}>`;
  const today = run.startedAt.slice(0, 10).replaceAll('-', '');

  const epoch = (ticks: number, column: string): string | undefined => {
    const reach = TIME_COLUMN.test(column) ? 30 * 365 * DAY : DAY;
    const unit = EPOCH_UNITS.find((ms) => Math.abs(ticks * ms - origin) < reach);
    return unit === undefined ? undefined : label(ticks * unit);
  };

  return (value, column) => {
    if (typeof value !== 'string') return epoch(Number(value), column) ?? value;
    return value
      .replace(DATE_TIME, (_, date: string, time: string) => label(Date.parse(`${date}T${time}Z`)))
      .replace(TIME_OF_DAY, '<now>')
      .replace(LONG_NUMBER, (digits) =>
        digits.startsWith(today) ? '<now>' : (epoch(Number(digits), column) ?? digits),
      );
  };
}
