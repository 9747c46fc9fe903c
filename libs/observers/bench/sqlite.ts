// Times the calls of one run: npx tsx --conditions=@onceover/source libs/observers/bench/sqlite.ts [rows]
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { observeSqlite } from '../src/index.js';

const ROWS = Number(process.argv[2] ?? 100_000);
const [TABLES, MARKS, POLLS, POLL_GAP_MS] = [100, 6, 25, 15];

async function measure(layout: 'even' | 'one table' | 'without rowid', journal: string, writeEvery: number) {
  const scratch = mkdtempSync(join(tmpdir(), 'onceover-bench-'));
  const path = join(scratch, 'app.db');
  const app = new Sqlite(path);
  app.exec(`PRAGMA journal_mode = ${journal}; PRAGMA cache_size = 100; BEGIN`);
  for (let table = 0; table < TABLES; table++) {
    const rows = layout === 'even' ? ROWS / TABLES : table === 0 ? ROWS : 1;
    app.exec(`
      CREATE TABLE t${table} (id INTEGER PRIMARY KEY, body TEXT, amount) ${layout === 'without rowid' ? layout : ''};
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})
      INSERT INTO t${table} SELECT i, hex(randomblob(40)), i FROM n`);
  }
  app.exec('COMMIT; PRAGMA wal_checkpoint(TRUNCATE)');

  const observer = observeSqlite({ path, scratch });
  let [ms, peakRss, peakHeap] = [0, 0, 0];
  const timed = async (call: () => Promise<unknown>) => {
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
  return { layout, journal, writes: Math.ceil(POLLS / writeEvery), ms: Math.round(ms), fileMB, rssMB, heapMB };
}

const results = [];
for (const layout of ['even', 'one table', 'without rowid'] as const) {
  for (const journal of ['wal', 'delete']) {
    for (const writeEvery of [4, 1]) results.push(await measure(layout, journal, writeEvery));
  }
}
console.table(results);
