import type { Dialect as KyselyDialect, RawBuilder } from 'kysely';

export type Sql<Result = unknown> = RawBuilder<Result>;

export type Problem = 'login' | 'no_database' | 'rights' | 'locked' | 'schema_moved' | 'no_session';

export const MAX_STORED_ROWS = 1_000_000;
export const CONNECT_LIMIT_MS = 10_000;
export const LOCK_LIMIT_S = 5;
export const STATEMENT_LIMIT_S = 60;

export interface Server {
  dialect: Dialect;
  url: URL;
}

export interface CatalogColumn {
  schema: string;
  table: string;
  column: string;
  type: string;
  /** Truthy for a column that helps to identify a row. */
  inKey: unknown;
  /** Anything else about the column or its table that the dialect needs, or that changes how rows read. */
  traits: string;
}

export interface Table {
  name: string;
  columns: CatalogColumn[];
  key: string[];
}

/** All that differs between SQL servers. */
export interface Dialect {
  product: string;
  /** A pool of one connection with time limits, in UTC, whose values `toRow` can take. */
  pool(url: URL): KyselyDialect;
  /** What kind of problem a code of the driver stands for. */
  problemOf(code: string): Problem | undefined;

  /** Starts a read-only transaction that sees one moment. */
  beginRead: string[];
  /** Gives rows that differ after any commit on the server, or none if it cannot tell. */
  activity: Sql;
  /** How long after `activity` has moved a commit may still become visible. */
  activityLagMs: number;
  /** Every column of every user table, in order. */
  catalog: Sql<CatalogColumn>;
  tableName(column: CatalogColumn): string;
  source(table: Table): Sql;
  value(column: CatalogColumn): Sql;
  /** An integer of about 60 bits that changes whenever the row does. */
  rowHash(table: Table): Sql;
  /** A user's query as one statement that only reads, cut to `limit` rows if the server allows. */
  userQuery(text: string, limit: number): Sql;

  /** Takes locks that stop writers and not readers, until `unlock`. */
  lock(tables: Table[]): Sql[];
  unlock: Sql;
  /** The sessions that wait for this one's locks, or for a session that does. */
  waiters: Sql<{ id: number }>;
  /** Which of these sessions still hold anything. */
  alive(ids: number[]): Sql;
  terminate(id: number): Sql;

  /** The database to connect to while making or dropping another. */
  adminDatabase(given: string): string;
  /** How to allow a user to make scratch databases. */
  createRight: string;
  /** Marks a database name as in use, for as long as this connection lives. */
  claim(name: string): Sql;
  /** The databases whose names start with `prefix` and that nobody claims. */
  unclaimed(prefix: string): Sql<{ name: string }>;
  create(name: string): Sql;
  /** The sessions that must be ended before a database can be dropped. */
  users?(name: string): Sql<{ id: number }>;
  drop(name: string): Sql;
}
