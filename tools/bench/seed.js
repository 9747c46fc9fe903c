// Fills $DB with 100 tables and as many rows as the first argument says. Half of them are orders, the table in use.
import Database from 'better-sqlite3';

const rows = Number(process.argv[2]);
const database = new Database(process.env.DB);
const numbers = (count) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})`;
database.transaction(() => {
  for (let table = 0; table < 100; table++) {
    const name = table === 0 ? 'orders' : `archive_${table}`;
    database.exec(`
      CREATE TABLE ${name} (id INTEGER PRIMARY KEY, item TEXT, note TEXT, created_at TEXT DEFAULT CURRENT_TIMESTAMP);
      ${numbers(table === 0 ? rows / 2 : rows / 2 / 99)}
      INSERT INTO ${name} (item, note) SELECT 'item ' || i, hex(randomblob(24)) FROM n`);
  }
})();
