import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { Row } from '@onceover/contract';
import Sqlite, { type Database } from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { observeSqlite } from '../src/index.js';
import { emptyFolder, series } from './sqlite-fixture.js';

const TABLES = {
  clustered: '(k, v, tail, PRIMARY KEY (k DESC)) WITHOUT ROWID',
  keyed: '(k PRIMARY KEY, v, tail)',
  keyless: '(k, v, tail)',
  numbered: '(k INTEGER PRIMARY KEY, v, tail)',
};
type Name = keyof typeof TABLES;
const names = Object.keys(TABLES) as Name[];
const createTable = (name: Name) =>
  `CREATE TABLE ${name} ${TABLES[name]}; CREATE INDEX ${name}_tail ON ${name} (tail, v)`;
const valueOf = (size: number) => (size > 400 ? `zeroblob(${size} + k % 600)` : `printf('%.${size}c', 'x')`);
const insert = (name: Name, from: number, count: number, size: number) =>
  `REPLACE INTO ${name} SELECT k, ${valueOf(size)}, 'a' FROM (SELECT i + ${from} AS k FROM ${series(count)})`;

const write = fc
  .record({
    name: fc.constantFrom(...names),
    from: fc.integer({ min: -50, max: 650 }),
    count: fc.constantFrom(1, 2, 30, 200),
    stride: fc.constantFrom(1, 1, 7),
    size: fc.constantFrom(1, 40, 90, 450, 3000),
  })
  .chain(({ name, from, count, stride, size }) => {
    const where = `WHERE k BETWEEN ${from} AND ${from + count * stride - 1} AND k % ${stride} = 0`;
    return fc.constantFrom(
      insert(name, from, count, size),
      `UPDATE ${name} SET v = ${valueOf(size)} ${where}`,
      `UPDATE ${name} SET tail = iif(tail = 'a', 'b', 'a') ${where}`,
      `DELETE FROM ${name} ${where}`,
    );
  });
const upheaval = fc.constantFrom(
  'VACUUM',
  'PRAGMA page_size = 1024; VACUUM',
  'PRAGMA incremental_vacuum',
  'PRAGMA wal_checkpoint(TRUNCATE)',
  ...names.flatMap((name) => [`DELETE FROM ${name}`, `DROP TABLE ${name}; ${createTable(name)}`]),
);
const step = fc.oneof(
  { arbitrary: write, weight: 7 },
  { arbitrary: upheaval, weight: 2 },
  { arbitrary: fc.constant('mark'), weight: 1 },
);

const readAll = (app: Database) =>
  names.map((name) =>
    (app.prepare(`SELECT * FROM ${name} ORDER BY ${name === 'clustered' ? 'k DESC' : 'rowid'}`).all() as Row[]).map(
      (row) =>
        Buffer.isBuffer(row.v)
          ? { ...row, v: { blob: createHash('sha256').update(row.v).digest('hex'), bytes: row.v.length } }
          : row,
    ),
  );

const textOf = (row: Row) => JSON.stringify(row);

function keyedDiff(before: Row[], after: Row[]) {
  const [old, fresh] = [new Map(before.map((row) => [row.k, row])), new Set(after.map(({ k }) => k))];
  return {
    added: after.filter(({ k }) => !old.has(k)),
    removed: before.filter(({ k }) => !fresh.has(k)),
    changed: after
      .filter((row) => old.has(row.k) && textOf(old.get(row.k)!) !== textOf(row))
      .map((row) => ({ before: old.get(row.k), after: row })),
  };
}

function surplus(rows: Row[], others: Row[]): string[] {
  const counts = new Map<string, number>();
  for (const text of others.map(textOf)) counts.set(text, (counts.get(text) ?? 0) + 1);
  return rows
    .map(textOf)
    .filter((text) => counts.set(text, (counts.get(text) ?? 0) - 1).get(text)! < 0)
    .sort();
}

test('reading only changed pages gives the same answer as comparing every row', async () => {
  const { folder, scratch } = emptyFolder();
  let run = 0;
  const settings = fc.record({
    page_size: fc.constantFrom(512, 4096, 4096, 65_536),
    auto_vacuum: fc.constantFrom('none', 'full', 'incremental'),
    journal_mode: fc.constantFrom('wal', 'delete'),
    secure_delete: fc.constantFrom('off', 'on'),
  });
  const property = fc.asyncProperty(
    settings,
    fc.array(step, { maxLength: 14, size: 'max' }),
    async (pragmas, steps) => {
      const path = join(folder, `${run++}.db`);
      const app = new Sqlite(path);
      const observer = observeSqlite({ path, scratch });
      try {
        for (const [name, value] of Object.entries({ synchronous: 'off', ...pragmas }))
          app.pragma(`${name} = ${value}`);
        for (const name of names)
          app.exec(`${createTable(name)}; ${insert(name, 0, 600, 60)}; ${insert(name, 300, 9, 9000)}`);
        let baseline: Row[][] = [];
        for (const sql of ['mark', ...steps]) {
          if (sql === 'mark') await observer.mark();
          else app.exec(sql);
          const present = readAll(app);
          if (sql === 'mark') baseline = present;
          const delta = await observer.changes();
          for (const [index, name] of names.entries()) {
            const [before, after] = [baseline[index]!, present[index]!];
            const { added = [], removed = [], changed = [] } = delta.find(({ table }) => table === name) ?? {};
            if (name === 'keyless') {
              expect([...added, ...changed.map((pair) => pair.after)].map(textOf).sort()).toEqual(
                surplus(after, before),
              );
              expect([...removed, ...changed.map((pair) => pair.before)].map(textOf).sort()).toEqual(
                surplus(before, after),
              );
            } else {
              expect({ added, removed, changed }).toEqual(keyedDiff(before, after));
            }
          }
        }
      } finally {
        await observer.close();
        app.close();
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 80 });
});
