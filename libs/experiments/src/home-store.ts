import { join } from 'node:path';
import { OnceoverError } from '@onceover/contract';
import { openStore, StoreError, type Database } from '@onceover/sqlite';

/** Each entry is one version of the store's format. Add to the end, and never edit a released one. */
const MIGRATIONS = [
  `CREATE TABLE runs (
     position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, file TEXT, started_at TEXT NOT NULL,
     verdict TEXT NOT NULL, result TEXT NOT NULL, evidence TEXT NOT NULL
   ) STRICT`,
  `CREATE TABLE experiments (
     position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, frozen TEXT NOT NULL, watched INTEGER NOT NULL,
     runs INTEGER NOT NULL, first_failure INTEGER, seal TEXT NOT NULL
   ) STRICT;
   CREATE INDEX watched_experiments ON experiments (watched, position);
   CREATE TABLE trials (
     experiment TEXT NOT NULL, number INTEGER NOT NULL, run TEXT NOT NULL, fingerprint TEXT NOT NULL,
     failed INTEGER NOT NULL, source TEXT NOT NULL, seal TEXT NOT NULL, PRIMARY KEY (experiment, number)
   ) STRICT;
   CREATE INDEX failures ON trials (experiment, failed, number);
   CREATE INDEX failures_by_source ON trials (experiment, failed, fingerprint, number)`,
];

/** "ONCR" */
const APPLICATION_ID = 0x4f4e4352;

/** Queries are plain SQL: loading a query builder would cost `experiment status` more than all of them. */
export function openHomeStore(home: string): Database {
  try {
    const options = { name: 'run history', applicationId: APPLICATION_ID, migrations: MIGRATIONS };
    return openStore(join(home, 'runs.db'), options);
  } catch (error) {
    if (error instanceof StoreError)
      throw new OnceoverError(error.code, `${error.message} ONCEOVER_HOME chooses the folder.`);
    throw error;
  }
}

/** The first two rows whose id begins with `start`: enough to tell whether it names one. */
export const rowsStartingWith = <Row>(store: Database, table: 'runs' | 'experiments', start: string): Row[] =>
  store.prepare<string[], Row>(`SELECT * FROM ${table} WHERE id >= ? AND id < ? LIMIT 2`).all(start, `${start}~`);
