import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { observeServer } from '../src/index.js';
import { connect, KINDS, markedDatabase, numbers } from './server-fixture.js';

const NOTES = `CREATE TABLE notes (id int PRIMARY KEY, body text); INSERT INTO notes VALUES (1, 'one'), (2, 'two');`;
const only = (table, key, parts) => ({ table, key, added: [], removed: [], changed: [], ...parts });

describe.each(KINDS)('%s', (kind) => {
  test('reads tables and columns with the names that JavaScript objects also have', async () => {
    const setup = 'CREATE TABLE __proto__ (constructor int PRIMARY KEY, prototype int, __proto__ int)';
    const { app, observer } = await markedDatabase(kind, setup);
    await app.run('INSERT INTO __proto__ VALUES (1, 2, 3)');
    const [{ table, added }] = await observer.changes();
    const row = '[{"constructor":1,"prototype":2,"__proto__":3}]';
    expect([table, JSON.stringify(added), JSON.stringify(await observer.rows(table))]).toEqual(['__proto__', row, row]);
  });

  test('reports added, changed and removed rows, and the same array while nothing changes', async () => {
    const { app, observer } = await markedDatabase(kind, NOTES);
    expect(await observer.changes()).toEqual([]);
    await app.run(`INSERT INTO notes VALUES (10, 'ten'), (9, NULL); UPDATE notes SET body = 'ONE' WHERE id = 1;
      DELETE FROM notes WHERE id = 2`);
    const delta = await observer.changes();
    expect(delta).toEqual([
      only('notes', ['id'], {
        added: [
          { id: 9, body: null },
          { id: 10, body: 'ten' },
        ],
        removed: [{ id: 2, body: 'two' }],
        changed: [{ before: { id: 1, body: 'one' }, after: { id: 1, body: 'ONE' } }],
      }),
    ]);
    await app.run('UPDATE notes SET body = body');
    expect(await observer.changes()).toBe(delta);
    await observer.mark();
    expect(await observer.changes()).toEqual([]);
  });

  test('sees a transaction when it commits, even after a quiet spell', async () => {
    const { app, observer } = await markedDatabase(kind, NOTES);
    await app.run(`BEGIN; INSERT INTO notes VALUES (3, 'three')`);
    for (let poll = 0; poll < 4; poll++) expect(await sleep(150).then(observer.changes)).toEqual([]);
    await app.run('COMMIT');
    expect(await observer.changes()).toMatchObject([{ added: [{ id: 3 }] }]);
  });

  test('follows tables that are made, altered and dropped, with and without a key', async () => {
    const { app, observer } = await markedDatabase(
      kind,
      `${NOTES} CREATE TABLE old (n int); INSERT INTO old VALUES (1); CREATE TABLE log (line text);
      INSERT INTO log VALUES ('a'); CREATE VIEW seen AS SELECT * FROM log`,
    );
    const odd = kind === 'mysql' ? '`odd "?.``name`' : '"odd ""?.`name"';
    await app.run(`DROP TABLE old; ALTER TABLE notes ADD extra int; INSERT INTO log VALUES ('a'), ('a');
      CREATE TABLE ${odd} (a int NOT NULL, __proto__ int NOT NULL, UNIQUE (a, __proto__)); INSERT INTO ${odd} VALUES (1, 2)`);
    expect(await observer.changes()).toEqual([
      only('log', [], { added: [{ line: 'a' }, { line: 'a' }] }),
      only('odd "?.`name', ['a', '__proto__'], { added: [{ a: 1, ['__proto__']: 2 }] }),
      only('old', [], { removed: [{ n: 1 }] }),
    ]);
    expect(await observer.rows('odd "?.`name')).toHaveLength(1);
  });

  test('keeps values exact', async () => {
    const own =
      kind === 'mysql'
        ? { types: 'longblob, datetime(3), bit(1), point', values: `'hi', '2020-01-02 03:04:05.678', 1, POINT(1, 2)` }
        : {
            types: 'bytea, timestamptz, boolean, text[]',
            values: `'hi', '2020-01-02 05:04:05.678+02', true, '{a,"b c"}'`,
          };
    const types = `bigint, bigint, decimal(10,2), decimal(40,20), double precision, json, date, timestamp, text, ${own.types}`;
    const columns = types.split(', ').map((type, index) => `c${index} ${type} NULL`);
    const { app, observer } = await markedDatabase(kind, `CREATE TABLE things (${columns})`);
    await app.run(`INSERT INTO things VALUES (9007199254740993, -5, 19.90, 0.12345678901234567891, 0.1,
      '{"n": 9007199254740993}', '2020-01-02', '2020-01-02 03:04:05', 'žluť 🍵', ${own.values}), (${columns.map(() => 'NULL')})`);
    const [{ added }] = await observer.changes();
    expect(added.map(Object.values).reverse()).toEqual([
      [
        ...[{ int: '9007199254740993' }, -5, 19.9, '0.12345678901234567891', 0.1, '{"n": 9007199254740993}'],
        ...['2020-01-02', expect.stringMatching(/^2020-01-0[12] \d\d:\d\d:05$/), 'žluť 🍵'],
        { blob: createHash('sha256').update('hi').digest('hex'), bytes: 2 },
        '2020-01-02 03:04:05.678',
        ...(kind === 'mysql' ? [1, 'POINT(1 2)'] : [true, '["a","b c"]']),
      ],
      columns.map(() => null),
    ]);
    expect(await observer.rows('things')).toEqual(expect.arrayContaining(added));
  });

  test('after any writes to a large table, the delta is the difference of its rows', async () => {
    const { app, observer } = await markedDatabase(
      kind,
      `CREATE TABLE big (id int PRIMARY KEY, n int); INSERT INTO big SELECT seq, 0 FROM ${numbers(kind, 1500)}`,
    );
    const id = fc.integer({ min: 1, max: 1600 });
    const write = fc.oneof(
      id.map((at) => `UPDATE big SET n = 1 - n WHERE id BETWEEN ${at} AND ${at + 5}`),
      id.map((at) => `DELETE FROM big WHERE id = ${at}`),
      id.map((at) => `DELETE FROM big WHERE id = ${at}; INSERT INTO big VALUES (${at}, 0)`),
    );
    const read = async () => new Map((await app.run('SELECT * FROM big ORDER BY id')).map((row) => [row.id, row]));
    const property = fc.asyncProperty(fc.array(write, { maxLength: 5 }), async (writes) => {
      await observer.mark();
      const before = await read();
      for (const sql of writes) await app.run(sql).then(observer.changes);
      const after = await read();
      const [delta = only('big', ['id'], {})] = await observer.changes();
      expect(delta).toEqual(
        only('big', ['id'], {
          added: [...after.values()].filter((row) => !before.has(row.id)),
          removed: [...before.values()].filter((row) => !after.has(row.id)),
          changed: [...after.values()]
            .filter((row) => before.get(row.id)?.n === 1 - row.n)
            .map((row) => ({ before: before.get(row.id), after: row })),
        }),
      );
    });
    await fc.assert(property, { seed: 7, numRuns: 25 });
  });

  test('answers questions about an existing database, and refuses to write to it', async () => {
    const { url, app } = await markedDatabase(kind, NOTES);
    const observer = observeServer({ kind, url: `${url}?multipleStatements=true` });
    onTestFinished(() => observer.close());
    expect(observer.gates).toBeUndefined();
    expect(await observer.rows('NOTES', `body <> 'one?' AND id > 1 -- why`)).toEqual([{ id: 2, body: 'two' }]);
    expect(await observer.query('/* all */ SELECT count(*) AS n FROM notes;')).toEqual([{ n: 2 }]);
    await expect(observer.rows('nots')).rejects.toThrow('The tables are: notes.');
    for (const sql of [
      'SELECT nothing FROM notes',
      'DELETE FROM notes',
      'DROP TABLE notes',
      'SELECT 1; COMMIT; DELETE FROM notes',
      'SELECT 1) AS a; COMMIT; DELETE FROM notes; SELECT * FROM (SELECT 1',
      'WITH gone AS (DELETE FROM notes RETURNING id) SELECT * FROM gone',
      'SELECT * FROM notes FOR UPDATE',
      `SELECT seq FROM ${numbers(kind, 50_001)}`,
    ])
      await expect(observer.query(sql), sql).rejects.toMatchObject({ code: 'bad_query' });
    await expect(observer.rows('notes', 'true); COMMIT; DELETE FROM notes WHERE (true')).rejects.toThrow('Cannot run');
    expect(await app.run('SELECT * FROM notes')).toHaveLength(2);
  });

  test('a database with no tables says so', async () => {
    const { observer, name } = await markedDatabase(kind, 'SELECT 1');
    expect(observer.absence()).toContain(`${name} has no tables`);
  });
});

test('PostgreSQL: other schemas are read, and a partition or a child table counts once', async () => {
  const { app, observer } = await markedDatabase(
    'postgres',
    `CREATE SCHEMA billing; CREATE TABLE billing.charges (n int) PARTITION BY RANGE (n);
    CREATE TABLE rest PARTITION OF billing.charges DEFAULT; CREATE TABLE parent (n int); CREATE TABLE child () INHERITS (parent)`,
  );
  await app.run('INSERT INTO billing.charges VALUES (1); INSERT INTO child VALUES (2)');
  expect(await observer.changes()).toEqual([
    only('billing.charges', [], { added: [{ n: 1 }] }),
    only('child', [], { added: [{ n: 2 }] }),
  ]);
  await (await observer.gates.holdAt('billing.charges')).release();
});

test('MySQL: a table outside InnoDB is seen to change after a quiet spell', async () => {
  const { url, observer } = await markedDatabase('mysql', 'CREATE TABLE plain (n int) ENGINE = MyISAM');
  await sleep(300).then(observer.changes);
  await (await connect('mysql', url)).run('INSERT INTO plain VALUES (1)');
  expect(await observer.changes()).toMatchObject([{ added: [{ n: 1 }] }]);
});
