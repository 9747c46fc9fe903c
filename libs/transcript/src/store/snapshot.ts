import type { Database, Statement } from 'better-sqlite3';
import { StoreUnavailable } from '../errors.js';

const REQUIRED = { sessions: ['id'], messages: ['id', 'session_id', 'role', 'content'] };
type Table = keyof typeof REQUIRED;

/** One read transaction. Hermes adds columns without changing its schema number, so they are detected each time. */
export class Snapshot {
  readonly #database: Database;
  readonly #columns: Record<Table, Set<string>>;
  readonly #statements = new Map<string, Statement>();
  #indexes?: { name: string; columns: string; partial: number }[];

  constructor(
    database: Database,
    readonly path: string,
    /** The identity of the file. */
    readonly file: string,
  ) {
    this.#database = database;
    const columnsOf = (table: Table): Set<string> => {
      const names = new Set(this.values<string>('SELECT name FROM pragma_table_info(?)', table));
      if (!REQUIRED[table].every((name) => names.has(name))) throw new StoreUnavailable('foreign', path);
      return names;
    };
    this.#columns = { sessions: columnsOf('sessions'), messages: columnsOf('messages') };
  }

  has(table: Table, column: string): boolean {
    return this.#columns[table].has(column);
  }

  /** SQL for a column, or for its stand-in where the schema is older. */
  column(table: Table, name: string, otherwise = 'NULL'): string {
    return this.has(table, name) ? name : otherwise;
  }

  /** A select list in which the columns that this schema lacks are null. */
  select(table: Table, names: readonly string[]): string {
    return names.map((name) => `${this.column(table, name)} AS ${name}`).join(', ');
  }

  /** SQL: the row was not undone. Spelled as Hermes's partial indexes spell it, so that SQLite uses them. */
  get kept(): string {
    return `(${this.column('messages', 'active', '1')} = 1 OR ${this.column('messages', 'compacted', '0')} = 1)`;
  }

  /** SQL: the row takes part in the display projection. */
  get shown(): string {
    if (!this.has('messages', 'display_metadata')) return this.kept;
    return `${this.kept} AND CASE WHEN json_valid(display_metadata)
      THEN coalesce(json_extract(display_metadata, '$.model_only'), 0) IN (0, '') ELSE 1 END`;
  }

  /** Whether an index finds a session's messages by this column. */
  isIndexedBy(column: string): boolean {
    this.#indexes ??= this.all(
      `SELECT name, partial, (SELECT group_concat(name) FROM pragma_index_info(list.name)) AS columns
       FROM pragma_index_list('messages') AS list`,
    );
    return this.#indexes.some(
      ({ columns, partial }) =>
        `${columns},`.startsWith(`session_id,${column},`) && (!partial || column === 'display_order'),
    );
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#prepare(sql).all(...parameters) as Row[];
  }

  each<Row>(sql: string, ...parameters: unknown[]): Iterable<Row> {
    return this.#prepare(sql).iterate(...parameters) as Iterable<Row>;
  }

  /** The first column of each row. */
  values<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return this.#prepare(sql)
      .pluck()
      .all(...parameters) as Value[];
  }

  #prepare(sql: string): Statement {
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.#database.prepare(sql));
    return this.#statements.get(sql)!;
  }
}

/** Placeholders for an `IN` list. */
export const slots = (values: readonly unknown[]): string => `(${values.map(() => '?').join()})`;
