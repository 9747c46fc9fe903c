import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { markedApp, series } from './sqlite-fixture.js';

const none = { added: [], removed: [], changed: [] };

async function changesAfter(setup: string, sql: string) {
  const { app, observer } = await markedApp(setup);
  app.exec(sql);
  return observer.changes();
}

describe('rows', () => {
  test.each(['wal', 'delete', 'truncate', 'persist'])('are added, removed and changed in %s mode', async (mode) => {
    const delta = await changesAfter(
      `PRAGMA journal_mode = ${mode}; CREATE TABLE z (id INTEGER PRIMARY KEY AUTOINCREMENT, v); CREATE TABLE a (v);
       CREATE TABLE idle (v); INSERT INTO z (v) VALUES ('x'), ('y')`,
      `DELETE FROM z WHERE id = 1; UPDATE z SET v = 'Y'; INSERT INTO z (v) VALUES ('n'); INSERT INTO a VALUES (2), (1); ANALYZE`,
    );
    expect(delta).toEqual([
      { ...none, table: 'a', key: [], added: [{ v: 2 }, { v: 1 }] },
      {
        table: 'z',
        key: ['id'],
        added: [{ id: 3, v: 'n' }],
        removed: [{ id: 1, v: 'x' }],
        changed: [{ before: { id: 2, v: 'y' }, after: { id: 2, v: 'Y' } }],
      },
    ]);
  });

  test('keep every kind of value through JSON', async () => {
    const delta = await changesAfter(
      'CREATE TABLE t (big, safe, inf, zero, data, empty)',
      `INSERT INTO t VALUES (9007199254740993, 9007199254740991, -9e999, -0.0, x'6869', NULL)`,
    );
    const data = { blob: createHash('sha256').update('hi').digest('hex'), bytes: 2 };
    expect(delta[0]?.added).toEqual([
      { big: { int: '9007199254740993' }, safe: 9007199254740991, inf: '-Infinity', zero: 0, data, empty: null },
    ]);
    expect(JSON.parse(JSON.stringify(delta))).toEqual(delta);
  });

  test.each(['', 'WITHOUT ROWID'])('pair by a composite key after REPLACE %s', async (kind) => {
    const delta = await changesAfter(
      `CREATE TABLE t (a, b, v COLLATE NOCASE, PRIMARY KEY (b COLLATE NOCASE, a DESC)) ${kind};
       INSERT INTO t VALUES (1, 'k', 'x'), (2, 'k', 'y')`,
      `REPLACE INTO t VALUES (1, 'k', 'X')`,
    );
    const changed = [{ before: { a: 1, b: 'k', v: 'x' }, after: { a: 1, b: 'k', v: 'X' } }];
    expect(delta).toEqual([{ ...none, table: 't', key: ['b', 'a'], changed }]);
  });

  test('with no key pair by rowid, even among duplicates', async () => {
    const delta = await changesAfter(
      `CREATE TABLE t (v); INSERT INTO t VALUES (1), (1), (1)`,
      `UPDATE t SET v = '1' WHERE rowid = 1`,
    );
    expect(delta).toEqual([{ ...none, table: 't', key: [], changed: [{ before: { v: 1 }, after: { v: '1' } }] }]);
  });

  test.each(['VACUUM', 'DELETE FROM t WHERE v = 2; INSERT INTO t VALUES (2)', 'PRAGMA page_size = 512; VACUUM'])(
    'with no key are unchanged by %s',
    async (sql) => {
      const setup = `CREATE TABLE t (v); INSERT INTO t SELECT i FROM ${series(3000)}; DELETE FROM t WHERE v % 3 = 1`;
      expect(await changesAfter(setup, sql)).toEqual([]);
    },
  );

  test('are found when only the last page of a long value is rewritten', async () => {
    const delta = await changesAfter(
      `CREATE TABLE t (id INTEGER PRIMARY KEY, big, tail); INSERT INTO t SELECT i, zeroblob(20000), 'a' FROM ${series(40)}`,
      `UPDATE t SET tail = 'b' WHERE id = 17`,
    );
    expect(delta[0]?.changed).toMatchObject([{ before: { id: 17, tail: 'a' }, after: { id: 17, tail: 'b' } }]);
  });

  test('are found at the smallest and largest rowids', async () => {
    const delta = await changesAfter(
      `CREATE TABLE t (id INTEGER PRIMARY KEY, v); INSERT INTO t SELECT (i - 1000) * 9000000000000000, 0 FROM ${series(2000)}`,
      `INSERT INTO t VALUES (-9223372036854775808, 1), (-5, 2), (9223372036854775807, 3)`,
    );
    expect(delta[0]?.added.map(({ v }) => v)).toEqual([1, 2, 3]);
  });

  test('past the limit are refused, and the observer stays usable', async () => {
    const { app, observer } = await markedApp('CREATE TABLE t (v)');
    for (const count of [50_001, 60_000]) {
      app.exec(`INSERT INTO t SELECT i FROM ${series(count)}`);
      await expect(observer.changes()).rejects.toMatchObject({ code: 'too_many_changes' });
    }
    await observer.mark();
    expect(await observer.changes()).toEqual([]);
  });
});

describe('tables', () => {
  test('may have odd names', async () => {
    const name = `"a ""b"".c"`;
    const delta = await changesAfter(
      `CREATE TABLE ${name} (rowid, oid, _rowid_, "__proto__", "se""lect"); INSERT INTO ${name} VALUES (0, 0, 0, 0, 0)`,
      `INSERT INTO ${name} VALUES (1, 2, 3, 4, 5)`,
    );
    expect(delta[0]?.table).toBe('a "b".c');
    expect(JSON.stringify(delta[0]?.added)).toBe('[{"rowid":1,"oid":2,"_rowid_":3,"__proto__":4,"se\\"lect":5}]');
  });

  test('show generated columns, unless only the app can compute them', async () => {
    const { app, observer } = await markedApp('CREATE TABLE idle (v)');
    app.function('own', { deterministic: true }, (value) => value);
    app.exec(
      'CREATE TABLE t (v, twice AS (v * 2), kept AS (own(v)) STORED, lost AS (own(v))); INSERT INTO t VALUES (2)',
    );
    expect((await observer.changes())[0]?.added).toEqual([{ v: 2, twice: 4, kept: 2 }]);
  });

  test.each([
    ['CREATE TABLE u (v); INSERT INTO u VALUES (1)', [{ table: 'u', key: [], added: [{ v: 1 }] }]],
    ['DROP TABLE t', [{ table: 't', removed: [{ id: 1, v: 'x' }] }]],
    ['ALTER TABLE t ADD w', []],
    ['ALTER TABLE t ADD w DEFAULT 7', [{ changed: [{ before: { id: 1, v: 'x' }, after: { id: 1, v: 'x', w: 7 } }] }]],
    ['ALTER TABLE t DROP v', [{ changed: [{ before: { id: 1, v: 'x' }, after: { id: 1 } }] }]],
    [`DROP TABLE t; CREATE TABLE t (v, id PRIMARY KEY) WITHOUT ROWID; INSERT INTO t VALUES ('x', 1)`, []],
  ])('are followed through %s', async (sql, expected) => {
    const setup = `CREATE TABLE t (id INTEGER PRIMARY KEY, v); INSERT INTO t VALUES (1, 'x')`;
    expect(await changesAfter(setup, sql)).toMatchObject(expected);
  });

  test('leave out search indexes but keep their text', async () => {
    const delta = await changesAfter(
      'CREATE VIRTUAL TABLE docs USING fts5 (body); CREATE VIRTUAL TABLE box USING rtree (id, a, b); CREATE TABLE my_data (v)',
      `INSERT INTO docs VALUES ('hello'); INSERT INTO box VALUES (1, 0, 1); INSERT INTO my_data VALUES (1)`,
    );
    expect(delta.map(({ table }) => table)).toEqual(['docs_content', 'my_data']);
  });

  test('may use modules and collations that only the app has', async () => {
    const { app, observer } = await markedApp(`CREATE TABLE t (v); INSERT INTO t VALUES ('old')`);
    app.unsafeMode().exec(`
      INSERT INTO t VALUES ('new');
      PRAGMA writable_schema = ON;
      UPDATE sqlite_schema SET sql = 'CREATE TABLE t (v COLLATE unicase)';
      INSERT INTO sqlite_schema VALUES ('table', 'x', 'x', 0, 'CREATE VIRTUAL TABLE x USING unheard_of (a)')`);
    expect(await observer.changes()).toEqual([{ ...none, table: 't', key: [], added: [{ v: 'new' }] }]);
    expect(await observer.rows('t')).toHaveLength(2);
  });
});

test('the same answer is the same array, until the baseline moves', async () => {
  const { app, observer } = await markedApp('CREATE TABLE t (v)');
  app.exec('INSERT INTO t VALUES (1)');
  const delta = await observer.changes();
  app.exec('CREATE INDEX by_v ON t (v)');
  for (const again of await Promise.all([observer.changes(), observer.changes()])) expect(again).toBe(delta);
  await observer.mark();
  expect(await observer.changes()).toEqual([]);
});
