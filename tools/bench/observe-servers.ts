// Times an observer on 100,000 rows, in PostgreSQL and in MariaDB.
import { setTimeout as sleep } from 'node:timers/promises';
import { createScratchDatabase } from '@onceover/observers';
import { Connection } from '../../libs/observers/src/server/connection.js';
import { mysql } from '../../libs/observers/src/server/mysql.js';
import { postgres } from '../../libs/observers/src/server/postgres.js';
import { startServers } from '../databases/servers.js';
import { race } from './measure.js';

const ROWS = 100_000;

async function measure(kind: 'postgres' | 'mysql', url: string): Promise<object> {
  const { observer, ...scratch } = await createScratchDatabase({ kind, url });
  const app = new Connection({ dialect: { postgres, mysql }[kind], url: new URL(scratch.url) });
  let id = 0;
  function insert(table: string, count: number): Promise<unknown> {
    const rows = Array.from({ length: count }, () => `(${id++}, 'A note of ordinary length', 12.50)`);
    return app.run(`INSERT INTO ${table} VALUES ${rows.join()}`);
  }
  async function after(preparing: Promise<unknown>, read: () => Promise<unknown>): Promise<number> {
    await preparing;
    const began = performance.now();
    await read();
    return performance.now() - began;
  }
  try {
    for (const table of ['small', 'large'])
      await app.run(`CREATE TABLE ${table} (id int PRIMARY KEY, note text, total decimal(10, 2))`);
    return {
      'first read': Math.round(await after(insert('large', ROWS), observer.mark)),
      ...(await race(7, { 'quiet poll': () => after(sleep(100), observer.changes) })),
      ...(await race(7, { 'after a write to another table': () => after(insert('small', 1), observer.changes) })),
      ...(await race(7, { 'after a write to that table': () => after(insert('large', 1), observer.changes) })),
    };
  } finally {
    await app.close();
    await scratch.drop();
  }
}

const { urls, stop } = await startServers();
try {
  console.table({ PostgreSQL: await measure('postgres', urls.postgres), MariaDB: await measure('mysql', urls.mysql) });
} finally {
  await stop();
}
