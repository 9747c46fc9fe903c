import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { observeSqlite } from '../src/index.js';
import { emptyFolder, markedApp, startInProcess } from './sqlite-fixture.js';

const SHOP = `CREATE TABLE orders (id INTEGER PRIMARY KEY); CREATE TABLE "line items" (sku);
  INSERT INTO "line items" VALUES ('tea');`;
const ORDER = 'INSERT INTO orders DEFAULT VALUES';
const oneOrder = [{ table: 'orders', key: ['id'], added: [{ id: 1 }], removed: [], changed: [] }];
const untilParked = (gate) => expect.poll(() => gate.parked(), { interval: 5, timeout: 60_000 }).toBe(1);

describe.each(['WAL', 'DELETE'])('journal_mode %s', (mode) => {
  const shop = () => markedApp(`PRAGMA journal_mode = ${mode}; ${SHOP}`);

  test('holdWrites parks a writer until the release, and reads stay free', async () => {
    const { observer, path } = await shop();
    const writer = await startInProcess(path, '', ORDER, 60_000);
    const gate = await observer.gates!.holdWrites(['orders']);
    const written = writer.proceed();
    await sleep(100);
    await observer.mark();
    expect(await observer.rows('orders')).toEqual([]);
    expect(await gate.parked()).toBeUndefined();
    await gate.release();
    await gate.release();
    await written;
    expect(await observer.changes()).toEqual(oneOrder);
  });

  test.each([`INSERT INTO "line items" VALUES (1)`, `UPDATE "line items" SET sku = 1`, `DELETE FROM "line items"`])(
    'holdAt parks %s, and leaves no trace',
    async (write) => {
      const { observer, path, app } = await shop();
      const schema = () => app.prepare('SELECT * FROM sqlite_schema').all();
      const before = schema();
      const gate = await observer.gates!.holdAt('line items');
      await observer.mark();
      const writer = await startInProcess(path, '', `${ORDER}; BEGIN; ${ORDER}; ${write}; COMMIT`);
      expect(await gate.parked()).toBe(0);
      void writer.proceed();
      await untilParked(gate);
      expect(await observer.changes()).toEqual(oneOrder);
      await writer.kill();
      await gate.release();
      expect(await observer.changes()).toEqual(oneOrder);
      expect(schema()).toEqual(before);
      app.exec(write);
    },
  );

  test('a slow transaction on another table is not taken for the gate', async () => {
    const { observer, path } = await shop();
    const gate = await observer.gates!.holdAt('line items');
    const writer = await startInProcess(path, `BEGIN; ${ORDER}`, 'COMMIT');
    for (let poll = 0; poll < 20; poll++) expect(await sleep(5).then(gate.parked)).toBe(0);
    await writer.proceed();
    expect(await gate.parked()).toBe(0);
  });
});

test.each(['journal_mode = MEMORY', 'journal_mode = WAL; PRAGMA cache_spill = OFF'])(
  'an app with %s is still seen parked',
  async (setting) => {
    const { observer, path } = await markedApp(`PRAGMA ${setting}; ${SHOP}`);
    const gate = await observer.gates!.holdAt('orders');
    const writer = await startInProcess(path, `PRAGMA ${setting}`, ORDER);
    void writer.proceed();
    await untilParked(gate);
    await writer.kill();
    await gate.release();
    expect(await observer.changes()).toEqual([]);
  },
);

test('what cannot be gated says so', async () => {
  const refused = { code: 'no_gate' };
  await expect(emptyFolder().observer.gates!.holdWrites(['orders'])).rejects.toMatchObject(refused);
  await expect(emptyFolder().observer.gates!.holdAt('orders')).rejects.toMatchObject(refused);
  const { observer, app } = await markedApp(`${SHOP} CREATE VIRTUAL TABLE search USING fts5(text)`);
  await expect(observer.gates!.holdWrites(['orders', 'later'])).rejects.toMatchObject(refused);
  for (const table of ['later', 'search', 'search_content', 'sqlite_master'])
    await expect(observer.gates!.holdAt(table)).rejects.toMatchObject(refused);
  app.exec(ORDER);
});

test('only disposable data has gates, and closing releases them', async () => {
  const { observer, app, path, scratch } = await markedApp(SHOP);
  expect(observeSqlite({ path, scratch }).gates).toBeUndefined();
  await observer.gates!.holdWrites(['orders']);
  await observer.close();
  expect(app.prepare(ORDER).run().changes).toBe(1);
});
