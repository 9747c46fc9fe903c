// Times an observer's calls in one run, on a SQLite file of 100 tables.
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { observeSqlite } from '@onceover/observers';

const [TABLES, MARKS, POLLS, POLL_GAP_MS] = [100, 6, 25, 15];

const LAYOUTS = ['even', 'one table', 'without rowid'] as const;

async function measure(
  total: number,
  layout: (typeof LAYOUTS)[number],
  journal: string,
  writeEvery: number,
): Promise<object> {
  const scratch = mkdtempSync(join(tmpdir(), 'onceover-bench-'));
  const path = join(scratch, 'app.db');
  const app = new Sqlite(path);
  app.exec(`PRAGMA journal_mode = ${journal}; PRAGMA cache_size = 100; BEGIN`);
  for (let table = 0; table < TABLES; table++) {
    const rows = layout === 'even' ? total / TABLES : table === 0 ? total : 1;
    app.exec(`
      CREATE TABLE t${table} (id INTEGER PRIMARY KEY, body TEXT, amount) ${layout === 'without rowid' ? layout : ''};
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})
      INSERT INTO t${table} SELECT i, hex(randomblob(40)), i FROM n`);
  }
  app.exec('COMMIT; PRAGMA wal_checkpoint(TRUNCATE)');

  const observer = observeSqlite({ path, scratch });
  let [ms, peakRss, peakHeap] = [0, 0, 0];
  const timed = async (call: () => Promise<unknown>): Promise<void> => {
    await sleep(POLL_GAP_MS);
    const start = performance.now();
    await call();
    ms += performance.now() - start;
    peakRss = Math.max(peakRss, process.memoryUsage().rss);
    peakHeap = Math.max(peakHeap, process.memoryUsage().heapUsed);
  };
  for (let poll = 0; poll < POLLS; poll++) {
    if (poll % Math.floor(POLLS / MARKS) === 0 && poll < POLLS - 1) await timed(observer.mark);
    if (poll % writeEvery === 0) {
      app.exec(`INSERT INTO t0 SELECT max(id) + 1, 'new', 0 FROM t0; UPDATE t0 SET amount = amount + 1 WHERE id = 500`);
    }
    await timed(observer.changes);
  }
  const [fileMB, rssMB, heapMB] = [statSync(path).size, peakRss, peakHeap].map((bytes) => Math.round(bytes / 1e6));
  await observer.close();
  app.close();
  rmSync(scratch, { recursive: true });
  return {
    rows: total,
    layout,
    journal,
    writes: Math.ceil(POLLS / writeEvery),
    ms: Math.round(ms),
    fileMB,
    rssMB,
    heapMB,
  };
}

const results = [];
for (const total of [100_000, 1_000_000])
  for (const layout of LAYOUTS)
    for (const journal of ['wal', 'delete'])
      for (const writeEvery of [4, 1]) results.push(await measure(total, layout, journal, writeEvery));
console.table(results);
