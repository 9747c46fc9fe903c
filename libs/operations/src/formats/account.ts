import { isWriteMethod, quotedCell } from '@onceover/contract';
import type { Delta, Evidence, Exchange, Recovery, Row, ScenarioEvidence, Trial } from '@onceover/contract';
import * as v from 'valibot';

const MAX_LINES = 20;
const MAX_LINE = 300;

/** Lines of text, or null for what was not recorded. */
const recorded = v.nullable(v.array(v.string()));

/** What happened in one scenario, in the order of the result's scenarios. */
export const AccountSchema = v.object({
  requests: recorded,
  interruption: recorded,
  rowsAtInterruption: recorded,
  restart: recorded,
  recovery: recorded,
  rowsAtEnd: recorded,
});
export type Account = v.InferOutput<typeof AccountSchema>;

function bounded(lines: string[]): string[] {
  const shown = lines
    .slice(0, MAX_LINES)
    .map((line) => (line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line));
  return lines.length > MAX_LINES ? [...shown, `and ${lines.length - MAX_LINES} more`] : shown;
}

export const rowText = (row: Row): string =>
  Object.entries(row)
    .map(([column, cell]) => `${column}=${quotedCell(cell)}`)
    .join(' ');

function deltaLines(delta: Delta): string[] {
  const lines = delta.flatMap(({ table, added, removed, changed }) => [
    ...added.map((row) => `${table}: added ${rowText(row)}`),
    ...removed.map((row) => `${table}: removed ${rowText(row)}`),
    ...changed.map(({ before, after }) => `${table}: changed ${rowText(before)} to ${rowText(after)}`),
  ]);
  return lines.length > 0 ? bounded(lines) : ['no change'];
}

function requestLine({ method, url, reply, fate, body }: Exchange): string {
  return `${method} ${url}: ${reply?.status ?? 'no reply'}, ${fate}${body ? `. Sent ${body}` : ''}`;
}

const DECISIONS: Record<Recovery['by'], string> = {
  none: 'The user did not retry.',
  itself: 'The page sent the write again by itself.',
  resubmit: 'The user resubmitted the error page.',
  repeat: 'The user repeated the step.',
  steps: 'The user followed the retry: steps.',
};

function accountOf({ pass, fired, recovery, timeline }: ScenarioEvidence): Account {
  const events = timeline
    .filter(({ actor }) => actor !== 'client')
    .map(({ at, actor, text }) => `${at} ms: ${actor} ${text}`);
  return {
    requests: pass ? bounded(pass.exchanges.filter(({ method }) => isWriteMethod(method)).map(requestLine)) : null,
    interruption: fired && events.length > 0 ? bounded(events) : null,
    rowsAtInterruption: fired ? deltaLines(fired.after) : null,
    restart: fired?.afterRestart ? deltaLines(fired.afterRestart) : null,
    recovery: recovery ? [recovery.impossible ?? DECISIONS[recovery.by]] : null,
    rowsAtEnd: pass ? deltaLines(pass.delta) : null,
  };
}

const contentionAccount = ({ exchanges, proof, after }: Trial): Account => ({
  requests: bounded(exchanges.map(requestLine)),
  interruption: [proof],
  rowsAtInterruption: null,
  restart: null,
  recovery: null,
  rowsAtEnd: bounded(after.flat().map(rowText)),
});

export const accountsOf = ({ scenarios, contention }: Evidence): Account[] => [
  ...scenarios.filter(({ notApplicable }) => !notApplicable).map(accountOf),
  ...(contention?.trials.map(contentionAccount) ?? []),
];
