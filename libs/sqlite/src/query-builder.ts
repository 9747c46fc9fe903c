import type { Database } from 'better-sqlite3';
import type { Kysely } from 'kysely';

/** Typed queries over an open store. Kysely is slow to import, so only callers of this function pay for it. */
export async function queryBuilder<Schema>(database: Database): Promise<Kysely<Schema>> {
  const { Kysely, SqliteDialect } = await import('kysely');
  return new Kysely<Schema>({ dialect: new SqliteDialect({ database }) });
}
