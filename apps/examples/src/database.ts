import Sqlite, { type Database } from 'better-sqlite3';

export function openDatabase(schema: string): Database {
  const database = new Sqlite(process.env.DB ?? ':memory:');
  database.pragma('journal_mode = WAL');
  database.exec(`BEGIN IMMEDIATE; ${schema}; COMMIT`);
  return database;
}
