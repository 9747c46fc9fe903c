// Times the observer on 100,000 rows in a scratch database. Takes the URL of a PostgreSQL or MySQL server.
import { setTimeout as sleep } from 'node:timers/promises';
import { createScratchDatabase } from '../src/index.js';
import { Connection } from '../src/server/connection.js';
import { mysql } from '../src/server/mysql.js';
import { postgres } from '../src/server/postgres.js';

const url = process.argv[2]!;
const kind = url.startsWith('postgres') ? 'postgres' : 'mysql';
const { observer, ...scratch } = await createScratchDatabase({ kind, url });
const app = new Connection({ dialect: { postgres, mysql }[kind], url: new URL(scratch.url) });

async function report(label: string, runs: number, prepare: () => Promise<unknown>, job: () => Promise<unknown>) {
  const times: number[] = [];
  while (times.length < runs) {
    await prepare();
    const start = performance.now();
    await job();
    times.push(performance.now() - start);
  }
  console.log(`${kind}, ${label}: ${times.sort((one, other) => one - other)[runs >> 1]!.toFixed(1)} ms`);
}

const insert = (table: string, first: number, count: number) => {
  const rows = Array.from({ length: count }, (_, index) => `(${first + index}, 'A note of ordinary length', 12.50)`);
  return app.run(`INSERT INTO ${table} VALUES ${rows.join()}`);
};

try {
  for (const table of ['small', 'large'])
    await app.run(`CREATE TABLE ${table} (id int PRIMARY KEY, note text, total decimal(10, 2))`);
  let id = 100_000;
  await report('first read', 1, () => insert('large', 0, id), observer.mark);
  await report('poll of a quiet server', 21, () => sleep(100), observer.changes);
  for (const table of ['small', 'large'])
    await report(`poll after a write to the ${table} table`, 7, () => insert(table, id++, 1), observer.changes);
} finally {
  await app.close();
  await scratch.drop();
}
