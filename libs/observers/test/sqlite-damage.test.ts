import { writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { observeSqlite } from '../src/index.js';
import { emptyFolder, series } from './sqlite-fixture.js';

const PAGE = 512;

/** Tables of several levels, with and without rowids, and rows that overflow their pages. */
function image() {
  const database = new Sqlite(':memory:').exec(`PRAGMA page_size = ${PAGE};
    CREATE TABLE notes (id INTEGER PRIMARY KEY, body);
    CREATE TABLE tags (name PRIMARY KEY, body) WITHOUT ROWID;
    INSERT INTO notes SELECT i, hex(zeroblob(i % 9 * 50)) FROM ${series(20)};
    INSERT INTO tags SELECT * FROM notes`);
  const bytes = database.serialize();
  database.close();
  return bytes;
}

test('a file with damaged pointers is read or reported, whether it is the baseline or the present', async () => {
  const { path, scratch } = emptyFolder();
  const sound = image();
  const pages = sound.length / PAGE;
  // Pointers are in a page's first bytes and its last, and a small value makes a cycle likely.
  const offset = fc.oneof(fc.nat(24), fc.integer({ min: PAGE - 12, max: PAGE - 1 }), fc.nat(PAGE - 1));
  const edit = fc.tuple(fc.nat(pages - 1), offset, fc.oneof(fc.nat(pages), fc.nat(255)));
  const outcomes = new Set();
  const property = fc.asyncProperty(fc.array(edit, { minLength: 1 }), fc.boolean(), async (edits, isBaseline) => {
    const damaged = Buffer.from(sound);
    for (const [page, at, byte] of edits) damaged[page * PAGE + at] = byte;
    const observer = observeSqlite({ path, scratch });
    try {
      writeFileSync(path, isBaseline ? damaged : sound);
      await observer.mark();
      writeFileSync(path, isBaseline ? sound : damaged);
      await observer.changes();
      outcomes.add('read');
    } catch (error) {
      expect(error.message).not.toMatch(/call stack|undefined/);
      outcomes.add(error.code);
    } finally {
      await observer.close();
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
  expect([...outcomes].sort()).toEqual(['read', 'store_unreadable']);
});
