import { describe, expect, test } from 'vitest';
import { connect, KINDS, markedDatabase } from './server-fixture.js';

const SHOP = `CREATE TABLE orders (id int PRIMARY KEY);
  CREATE TABLE items (order_id int, FOREIGN KEY (order_id) REFERENCES orders (id)); INSERT INTO orders VALUES (1)`;
const untilParked = (gate, count) => expect.poll(() => gate.parked(), { interval: 5, timeout: 30_000 }).toBe(count);

describe.each(KINDS)('%s', (kind) => {
  test('holdWrites parks two writers that have both checked, then lets both insert', async () => {
    const { url, observer } = await markedDatabase(kind, SHOP);
    const gate = await observer.gates.holdWrites(['items', 'orders']);
    expect(await gate.parked()).toBe(0);
    const checkThenInsert = async () => {
      const { run } = await connect(kind, url);
      if ((await run('SELECT * FROM items')).length === 0) await run('INSERT INTO items VALUES (1)');
    };
    const first = checkThenInsert();
    await untilParked(gate, 1);
    const second = checkThenInsert();
    await untilParked(gate, 2);
    await observer.mark();
    expect(await observer.rows('items')).toEqual([]);
    await gate.release();
    await gate.release();
    await Promise.all([first, second]);
    expect(await observer.changes()).toMatchObject([{ table: 'items', added: [{ order_id: 1 }, { order_id: 1 }] }]);
  });

  test.each([
    ['on its own', 'SELECT 1', [{ table: 'orders', added: [{ id: 2 }] }]],
    ['in a transaction', 'BEGIN', []],
  ])("holdAt never lets a dead app's write commit, %s", async (_, opening, delta) => {
    const { url, observer, app } = await markedDatabase(kind, SHOP);
    const gate = await observer.gates.holdAt('items');
    const doomed = await connect(kind, url);
    await doomed.run(opening);
    await doomed.run('INSERT INTO orders VALUES (2)');
    expect(await gate.parked()).toBe(0);
    doomed.run('INSERT INTO items VALUES (2)').catch(() => {});
    await untilParked(gate, 1);
    expect(await observer.changes()).toMatchObject(delta);
    doomed.cut();
    await gate.release();
    // Taking the lock again waits for any write that went on.
    await (await observer.gates.holdWrites(['items'])).release();
    expect(await observer.changes()).toMatchObject(delta);
    await app.run('INSERT INTO items VALUES (1)');
  });

  test('a writer in another database is not counted, and a missing table has no gate', async () => {
    const [one, other] = [await markedDatabase(kind, SHOP), await markedDatabase(kind, SHOP)];
    const [idle, busy] = [await one.observer.gates.holdAt('items'), await other.observer.gates.holdWrites(['items'])];
    const written = other.app.run('INSERT INTO items VALUES (1)');
    await untilParked(busy, 1);
    expect(await idle.parked()).toBe(0);
    await idle.release();
    await other.observer.close();
    await written;
    await expect(one.observer.gates.holdAt('later')).rejects.toMatchObject({ code: 'no_gate' });
  });
});
