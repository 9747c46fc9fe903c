import { headerOf, isSinkTable, pathOf, type Delta, type Exchange, type Pass } from '@onceover/contract';
import { isTrafficTable } from '../state/bookkeeping.js';
import { tableOf, type Changes, type Entry, type TableChanges, type Value } from '../state/values.js';
import { carriesPassword } from './payload.js';

const SESSION_TABLE = /session|login|sign_?in|remember_?(me|token)|(refresh|auth)_?token/i;
const SIGN_IN_PATH = /\/(log|sign)[-_]?in(\.\w+|\/)?$/i;
const MASK = /\[secret:\w+\]/g;

export const textsOf = (entry: Entry): string[] =>
  [...entry.fields.values()].filter((value) => typeof value === 'string');

/** Tells rows that record a request to the app from rows that are its result. */
export function requestTestFor(exchanges: Exchange[]): (entry: Entry, needsMethod: boolean) => boolean {
  const paths = new Set(exchanges.map(({ url }) => pathOf(url)));
  const methods = new Set(exchanges.map(({ method }) => method));
  return (entry, needsMethod) => {
    const words = textsOf(entry).flatMap((text) => text.slice(0, 500).split(/[\s"?]+/));
    const hasPath = words.some((word) => paths.has(word.replace(/^http:\/\/[^/]+:\{port\}/, '')));
    return hasPath && (!needsMethod || words.some((word) => methods.has(word)));
  };
}

/** Where a web framework keeps flash messages and the like. A table of bookings called `sessions` has no such columns. */
export function isSessionStore(table: string, { added, removed, edits }: TableChanges): boolean {
  const columns = Object.keys((added[0] ?? removed[0] ?? edits[0]?.after)?.row ?? {});
  const has = (name: RegExp): boolean => columns.some((column) => name.test(column));
  return (
    /session/i.test(table) && has(/^(sess(ion)?_?)?(data|payload)$|^sess$/i) && has(/expir|lifetime|last_activity/i)
  );
}

const credentialsIn = ({ headers }: Exchange): string[] => headers.flatMap(([, value]) => value.match(MASK) ?? []);

/** Tables that gained a row when a write gave the client something to sign its later requests with. */
function signInTables(
  { checkpoints, exchanges, delta }: Pass,
  read: (delta: Delta) => Changes,
  isInput: (value: Value) => boolean,
): string[] {
  return checkpoints.flatMap(({ exchange, before, after }) => {
    const write = exchanges[exchange]!;
    const cookie = headerOf(write.reply?.headers ?? [], 'set-cookie');
    const issued = new Set([...(cookie?.match(MASK) ?? []), ...exchanges.slice(exchange + 1).flatMap(credentialsIn)]);
    for (const held of credentialsIn(write)) issued.delete(held);
    const signsIn = cookie !== undefined || carriesPassword(write);
    return [...read(after)].flatMap(([table, { added }]) => {
      const rows = added.slice(tableOf(read(before), table).added.length).map(textsOf);
      const isCredential = rows.some((texts) => texts.some((text) => issued.has(text)));
      const isSession = SESSION_TABLE.test(table)
        ? signsIn || isCredential
        : isCredential && (/token|auth/i.test(table) || !rows.flat().some(isInput));
      const isOnlyBySignIn =
        SIGN_IN_PATH.test(pathOf(write.url)) && added.length === tableOf(read(delta), table).added.length;
      return rows.length > 0 && (isSession || isOnlyBySignIn) ? [table] : [];
    });
  });
}

/** Tables that a write changes only as any request or sign-in would, each with the reason. */
export function findSideTables(
  pass: Pass,
  read: (delta: Delta) => Changes,
  isInput: (value: Value) => boolean,
): Map<string, string> {
  const recordsRequest = requestTestFor(pass.exchanges);
  const logs = [...read(pass.delta)].filter(
    ([table, { added }]) =>
      isTrafficTable(table) ||
      (!isSinkTable(table) && added.length > 0 && added.every((entry) => recordsRequest(entry, true))),
  );
  return new Map([
    ...logs.map(([table]) => [table, 'records each request'] as const),
    ...signInTables(pass, read, isInput).map((table) => [table, 'holds sign-ins'] as const),
  ]);
}
