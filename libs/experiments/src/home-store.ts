import { join } from 'node:path';
import { OnceoverError, type Verdict } from '@onceover/contract';
import { openStore, queryBuilder, StoreError } from '@onceover/sqlite';
import type { Generated, Insertable, Kysely } from 'kysely';

export interface Tables {
  runs: {
    position: Generated<number>;
    id: string;
    name: string;
    file: string | null;
    started_at: string;
    verdict: Verdict;
    result: string;
    evidence: string;
  };
  experiments: {
    position: Generated<number>;
    id: string;
    frozen: string;
    watched: number;
    runs: number;
    first_failure: number | null;
    seal: string;
  };
  /** The runs of experiments. */
  trials: {
    experiment: string;
    number: number;
    run: string;
    fingerprint: string;
    failed: number;
    source: string;
    seal: string;
  };
}

export type StoredRun = Insertable<Tables['runs']>;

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

export async function openHomeStore(home: string): Promise<Kysely<Tables>> {
  try {
    const options = { name: 'run history', applicationId: APPLICATION_ID, migrations: MIGRATIONS };
    return await queryBuilder<Tables>(openStore(join(home, 'runs.db'), options));
  } catch (error) {
    if (error instanceof StoreError)
      throw new OnceoverError(error.code, `${error.message} ONCEOVER_HOME chooses the folder.`);
    throw error;
  }
}
