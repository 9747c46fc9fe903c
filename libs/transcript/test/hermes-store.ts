import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite, { type Database } from 'better-sqlite3';

/** Writes stores in the shape of Hermes's own, for tests and the benchmark. */

const LATER_COLUMNS = `, tool_name TEXT, reasoning TEXT, reasoning_content TEXT, codex_message_items TEXT,
  active INTEGER DEFAULT 1, compacted INTEGER DEFAULT 0`;
const KIND_COLUMNS = `${LATER_COLUMNS}, display_kind TEXT, display_metadata TEXT`;
const ORDER_COLUMNS = `${KIND_COLUMNS}, _compressed_summary INTEGER DEFAULT 0, display_identity BLOB, display_order INTEGER`;
const BY_TIME = ['(session_id, timestamp)', '(session_id, active, timestamp)'];
const BY_ID = [...BY_TIME, '(session_id, id)'];
const BY_ORDER = [
  ...BY_ID,
  '(session_id, display_order, active DESC, id DESC) WHERE active = 1 OR compacted = 1',
  '(session_id) WHERE (display_order IS NULL OR display_identity IS NULL) AND (active = 1 OR compacted = 1)',
];

export const SCHEMAS = {
  'first, no indexes': { columns: '', indexes: [] },
  '22': { columns: LATER_COLUMNS, indexes: BY_TIME },
  '26': { columns: KIND_COLUMNS, indexes: BY_ID },
  '31, no display indexes': { columns: ORDER_COLUMNS, indexes: BY_ID },
  '31': { columns: ORDER_COLUMNS, indexes: BY_ORDER },
};
export type Schema = keyof typeof SCHEMAS;
type Values = Record<string, unknown>;

export class HermesStore {
  readonly database: Database;
  readonly path: string;
  readonly #inserts = new Map<string, (values: Values) => number>();
  #clock = 1_790_000_000;

  constructor(
    readonly home: string,
    schema: Schema = '31',
    journal = 'WAL',
  ) {
    mkdirSync(home, { recursive: true });
    this.path = join(home, 'state.db');
    this.database = new Sqlite(this.path);
    const { columns, indexes } = SCHEMAS[schema];
    this.database.exec(`
      PRAGMA journal_mode = ${journal}; PRAGMA synchronous = OFF;
      CREATE TABLE sessions (id TEXT PRIMARY KEY, source TEXT, title TEXT, model_config TEXT, parent_session_id TEXT,
        started_at REAL, ended_at REAL, end_reason TEXT, cwd TEXT, rewind_count INTEGER DEFAULT 0, archived INTEGER);
      CREATE INDEX sessions_parent ON sessions (parent_session_id);
      CREATE INDEX sessions_started ON sessions (started_at DESC);
      CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT,
        tool_call_id TEXT, tool_calls TEXT, timestamp REAL ${columns});
      ${indexes.map((index, number) => `CREATE INDEX messages_${number} ON messages ${index};`).join('')}`);
  }

  /** Fields that this schema has no column for are dropped. */
  #insert(table: string, values: Values): number {
    if (!this.#inserts.has(table)) {
      const names = this.database.prepare('SELECT name FROM pragma_table_info(?)').pluck().all(table) as string[];
      const statement = this.database.prepare(`INSERT INTO ${table} VALUES (${names.map(() => '?').join()})`);
      this.#inserts.set(table, (row) => Number(statement.run(names.map((name) => row[name] ?? null)).lastInsertRowid));
    }
    return this.#inserts.get(table)!(values);
  }

  session(id: string, more: Values = {}): string {
    this.#insert('sessions', { id, source: 'cli', started_at: this.#clock++, rewind_count: 0, ...more });
    return id;
  }

  say(session: string, role: string, content: string | null, more: Values = {}): number {
    const id = more.id ?? this.database.prepare('SELECT coalesce(max(id), 0) + 1 FROM messages').pluck().get();
    const usual = { id, timestamp: this.#clock++, active: 1, compacted: 0, display_order: id, display_identity: 'x' };
    return this.#insert('messages', { ...usual, session_id: session, role, content, ...more });
  }

  /** A call and its result. Gives the result's row. */
  use(session: string, tool: string, given: unknown, result: unknown, more: Values = {}): number {
    const id = `call_${this.#clock}`;
    this.say(session, 'assistant', '', { tool_calls: calls([id, tool, given]), ...more });
    const content = typeof result === 'string' ? result : JSON.stringify(result);
    return this.say(session, 'tool', content, { tool_call_id: id, tool_name: tool, ...more });
  }

  rewind(session: string, fromRow: number): void {
    this.database.prepare('UPDATE messages SET active = 0 WHERE session_id = ? AND id >= ?').run(session, fromRow);
    this.database.prepare('UPDATE sessions SET rewind_count = rewind_count + 1 WHERE id = ?').run(session);
  }
}

export const calls = (...list: [id: string, name: string, given: unknown][]): string =>
  JSON.stringify(list.map(([id, name, given]) => ({ id, function: { name, arguments: JSON.stringify(given) } })));
