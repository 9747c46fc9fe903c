import { expect, test } from 'vitest';
import { markedApp, series } from './sqlite-fixture.js';

const setup = `CREATE TABLE notes (id INTEGER PRIMARY KEY, v); CREATE TABLE tags (v); INSERT INTO notes (v) VALUES ('b'), ('a')`;
const badQuery = { code: 'bad_query', message: expect.stringContaining('The tables are: notes, tags.') };

test('reads the present rows', async () => {
  const { app, observer } = await markedApp(setup);
  app.exec(`INSERT INTO notes (v) VALUES ('c')`);
  expect((await observer.rows('Notes')).map(({ v }) => v)).toEqual(['b', 'a', 'c']);
  expect(await observer.rows('notes', `notes.v = 'a' -- why`)).toEqual([{ id: 2, v: 'a' }]);
  expect(await observer.query('SELECT count(*) AS n FROM notes;')).toEqual([{ n: 3 }]);
});

test('an unknown table or column lists the tables', async () => {
  const { observer } = await markedApp(setup);
  await expect(observer.rows('nots')).rejects.toMatchObject(badQuery);
  await expect(observer.rows('notes', 'nope = 1')).rejects.toMatchObject(badQuery);
});

test.each([
  'SELEC 1',
  '',
  'SELECT ?',
  'DELETE FROM notes',
  'DELETE FROM notes RETURNING id',
  'SELECT 1; DELETE FROM notes',
  `ATTACH ':memory:' AS x`,
])('refuses "%s"', async (sql) => {
  const { observer } = await markedApp(setup);
  await expect(observer.query(sql)).rejects.toMatchObject(badQuery);
  expect(await observer.rows('notes')).toHaveLength(2);
});

test('refuses an answer past the limit', async () => {
  const { observer } = await markedApp(setup);
  await expect(observer.query(`SELECT * FROM ${series(1e12)}`)).rejects.toThrow('More than 50,000 rows match');
});
