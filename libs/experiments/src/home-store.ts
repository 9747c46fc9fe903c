import { join } from 'node:path';
import { OnceoverError, type Verdict } from '@onceover/contract';
import { openStore, queryBuilder, StoreError } from '@onceover/sqlite';
import type { Generated, Kysely } from 'kysely';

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
}

/** Each entry is one version of the store's format. Add to the end, and never edit a released one. */
const MIGRATIONS = [
  `CREATE TABLE runs (
     position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, file TEXT, started_at TEXT NOT NULL,
     verdict TEXT NOT NULL, result TEXT NOT NULL, evidence TEXT NOT NULL
   ) STRICT`,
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
