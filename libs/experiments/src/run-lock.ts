import { join } from 'node:path';
import { OnceoverError } from '@onceover/contract';
import { openStore } from '@onceover/sqlite';

/** "ONCL" */
const APPLICATION_ID = 0x4f4e434c;

/** Holds the write lock of an empty database. The system frees it when the process ends, however it ends. */
export async function withRunLock<Result>(home: string, id: string, work: () => Promise<Result>): Promise<Result> {
  const options = { name: 'run lock', applicationId: APPLICATION_ID, migrations: ['SELECT 1'] };
  const lock = openStore(join(home, 'locks', `${id}.db`), options);
  try {
    lock.pragma('busy_timeout = 100');
    try {
      lock.exec('BEGIN IMMEDIATE');
    } catch (error) {
      if (!String((error as { code?: string }).code).startsWith('SQLITE_BUSY')) throw error;
      throw new OnceoverError('busy', `Experiment ${id} is already running. Wait for that run to end, or stop it.`);
    }
    return await work();
  } finally {
    lock.close();
  }
}
