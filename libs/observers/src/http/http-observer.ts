import { OnceoverError, parseJson, type Delta } from '@onceover/contract';
import { badQuery, unknownTable } from '../bad-query.js';
import { jsonTables, jsonTableVersions, type JsonTables } from '../json-tables.js';
import { boundedRows } from '../limits.js';
import type { Observer } from '../observer.js';
import { diffTables } from '../row-diff.js';
import { takingTurns } from '../taking-turns.js';

interface HttpObserverOptions {
  /** Fetches the JSON text of the app's state. */
  read(): Promise<string>;
  /** The table name for a top-level list, or for the scalars outside every list. */
  name: string;
}

/** Watches an app through an endpoint that returns its state as JSON. */
export function observeHttp(options: HttpObserverOptions): Observer {
  const inTurn = takingTurns();
  let latest: { text: string; tables: JsonTables } | undefined;
  let baseline: JsonTables = new Map();
  let compared: JsonTables | undefined;
  let delta: Delta = [];

  const withPresent = <T>(use: (tables: JsonTables) => T): Promise<T> =>
    inTurn(async () => {
      const text = await options.read();
      if (text !== latest?.text) latest = { text, tables: parseTables(text, options.name) };
      return use(latest.tables);
    });

  return {
    mark: () =>
      withPresent((tables) => {
        baseline = tables;
        compared = undefined;
      }),
    changes: () =>
      withPresent((tables) => {
        if (tables !== compared) delta = diffTables(jsonTableVersions(baseline, tables), delta);
        compared = tables;
        return delta;
      }),
    rows: (table, where) =>
      withPresent((tables) => {
        if (where) throw badQuery(`The condition "${where}" needs an SQL store, and this one is JSON.`, tables.keys());
        const found = tables.get(table);
        if (!found) throw unknownTable(table, tables.keys());
        return boundedRows(found.rows);
      }),
    absence: () => undefined,
    close: async () => {},
  };
}

function parseTables(text: string, name: string): JsonTables {
  const document = parseJson(text);
  if (document !== undefined) return jsonTables(document, name);
  // The text may hold secrets, so it is described and not quoted.
  const found = text.trim() === '' ? 'an empty body' : /^\s*</.test(text) ? 'HTML or XML' : 'text that is not JSON';
  throw new OnceoverError(
    'store_unreadable',
    `Reading ${name} gave ${found}. Use a URL that returns the saved records as JSON, and check that it needs no login.`,
  );
}
