import type { Delta } from '@onceover/contract';
import pLimit from 'p-limit';
import { badQuery, unknownTable } from './bad-query.js';
import { jsonTableVersions, type JsonTables } from './json-tables.js';
import { boundedRows } from './limits.js';
import type { Observer } from './observer.js';
import { diffTables } from './row-diff.js';

/** Watches a store that is read whole. While nothing changes, `read` should give the same map, to spare a comparison. */
export function observeTables(read: () => Promise<JsonTables>, absence: Observer['absence']): Observer {
  // An older read must never replace a newer one.
  const inTurn = pLimit(1);
  let baseline: JsonTables = new Map();
  let compared: JsonTables | undefined;
  let delta: Delta = [];

  const withPresent = <T>(use: (tables: JsonTables) => T): Promise<T> => inTurn(async () => use(await read()));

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
    absence,
    close: async () => {},
  };
}
