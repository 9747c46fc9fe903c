import { randomUUID } from 'node:crypto';
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Delta } from '@onceover/contract';
import pLimit from 'p-limit';
import { HeldGates } from '../gates.js';
import type { SqlObserver } from '../observer.js';
import { diffTables } from '../row-diff.js';
import { describeAbsence } from './absence.js';
import { Baseline } from './baseline.js';
import { closing, openReadOnly } from './connection.js';
import { LiveStore } from './live-store.js';
import { updateMirror } from './mirror.js';
import { sqliteGates } from './sqlite-gates.js';
import { explainFailure } from './unreadable.js';
import { runQuery, selectRows } from './user-queries.js';

interface SqliteObserverOptions {
  /** The app's database. It need not exist yet. */
  path: string;
  /** An existing private folder for two copies of the database. Several observers may share it. */
  scratch: string;
  /** The data is made for this test and may be locked and altered, so the observer has gates. */
  disposable?: boolean;
}

/**
 * Watches another process's SQLite file. The file is only read to refresh a private mirror. All comparing and
 * querying happens on that mirror, so the app never waits for it.
 */
export function observeSqlite(options: SqliteObserverOptions): SqlObserver {
  const path = resolve(options.path);
  const live = new LiveStore(path, options.scratch);
  const prefix = resolve(options.scratch, randomUUID());
  const mirror = `${prefix}-present.db`;
  // An older read must never replace a newer one.
  const inTurn = pLimit(1);
  const held = new HeldGates();
  let baseline = new Baseline(`${prefix}-baseline.db`);
  let delta: Delta = [];
  let deltaIsStale = false;
  let stage: 'new' | 'open' | 'closed' = 'new';

  const refreshMirror = (image: Buffer): void => {
    if (stage === 'new') for (const copy of [mirror, baseline.path]) writeFileSync(copy, '', { mode: 0o600 });
    stage = 'open';
    updateMirror(mirror, image, (block) => {
      baseline.changedBlocks.add(block);
      deltaIsStale = true;
    });
  };

  const withPresent = <T>(use: () => T): Promise<T> =>
    inTurn(async () => {
      if (stage === 'closed') throw new Error(`The observer of ${path} is closed.`);
      try {
        await live.read(refreshMirror);
        return use();
      } catch (error) {
        throw explainFailure(path, error);
      }
    });

  return {
    mark: () =>
      withPresent(() => {
        if (baseline.changedBlocks.size === 0) return;
        // Overwriting a file would make ext4 flush it to the disk.
        rmSync(baseline.path, { force: true });
        copyFileSync(mirror, baseline.path);
        baseline = new Baseline(baseline.path);
        deltaIsStale = true;
      }),
    changes: () =>
      withPresent(() => {
        if (deltaIsStale) delta = diffTables(baseline.compareWith(mirror), delta);
        deltaIsStale = false;
        return delta;
      }),
    rows: (table, where) => withPresent(() => closing(openReadOnly(mirror), (copy) => selectRows(copy, table, where))),
    query: (sql) => withPresent(() => closing(openReadOnly(mirror), (copy) => runQuery(copy, sql))),
    absence: () => describeAbsence(path),
    ...(options.disposable && { gates: sqliteGates(path, held) }),
    close: () =>
      inTurn(async () => {
        stage = 'closed';
        await held.releaseAll();
        for (const copy of [mirror, baseline.path]) rmSync(copy, { force: true });
      }),
  };
}
