import Sqlite, { type Database } from 'better-sqlite3';

/** SQLite's own busy timeout would block the event loop, so a busy store fails at once. */
export const openReadOnly = (path: string): Database => new Sqlite(path, { readonly: true, timeout: 0 });

/** Closing also ends any transaction, and so frees the locks. */
export function closing<T>(database: Database, use: (database: Database) => T): T {
  try {
    return use(database);
  } finally {
    database.close();
  }
}

export const quote = (identifier: string): string => `"${identifier.replaceAll('"', '""')}"`;
