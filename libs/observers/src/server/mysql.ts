import { CompiledQuery, MysqlDialect, sql, type MysqlPool } from 'kysely';
import { createPool, type TypeCast } from 'mysql2';
import { exactNumber } from './exact-number.js';
import { CONNECT_LIMIT_MS, LOCK_LIMIT_S, MAX_STORED_ROWS, STATEMENT_LIMIT_S } from './server.js';
import type { CatalogColumn, Dialect, Problem, Sql } from './server.js';

const typeCast: TypeCast = (field, next) => {
  if (field.type === 'JSON') return field.string('utf8');
  if (field.type === 'BIT') {
    const bits = field.buffer();
    return bits && BigInt(`0x${bits.toString('hex')}`);
  }
  if (!['LONGLONG', 'DECIMAL', 'NEWDECIMAL'].includes(field.type)) return next();
  const digits = field.string('ascii');
  return digits && exactNumber(digits);
};

const YEAR_S = 365 * 86_400;
/** Only MariaDB runs the first comment, and only MySQL the second. */
const SETTINGS = `SET time_zone = '+00:00', lock_wait_timeout = ${LOCK_LIMIT_S}, wait_timeout = ${YEAR_S}, autocommit = 1,
  sql_select_limit = ${MAX_STORED_ROWS}
  /*M! , max_statement_time = ${STATEMENT_LIMIT_S} */ /*!80000 , max_execution_time = ${STATEMENT_LIMIT_S * 1000} */`;

/** Parameters meant for the app's driver would make this one print warnings, or allow several statements at once. */
const OWN_PARAMETERS = ['ssl', 'socketPath', 'serverPublicKey', 'allowPublicKeyRetrieval'];

const PROBLEMS: Record<string, Problem> = {
  ER_ACCESS_DENIED_ERROR: 'login',
  ER_ACCESS_DENIED_NO_PASSWORD_ERROR: 'login',
  ER_BAD_DB_ERROR: 'no_database',
  ER_DBACCESS_DENIED_ERROR: 'rights',
  ER_TABLEACCESS_DENIED_ERROR: 'rights',
  ER_KILL_DENIED_ERROR: 'rights',
  ER_LOCK_WAIT_TIMEOUT: 'locked',
  ER_NO_SUCH_TABLE: 'schema_moved',
  ER_BAD_FIELD_ERROR: 'schema_moved',
  ER_TABLE_DEF_CHANGED: 'schema_moved',
  ER_LOCK_DEADLOCK: 'schema_moved',
  ER_NO_SUCH_THREAD: 'no_session',
};

/** A comment that starts with `!` or `M!` is run, so it does not count as one. */
const READING_STATEMENT = /^(\s|\(|(--|#)[^\n]*\n|\/\*(?!M?!)([^*]|\*(?!\/))*\*\/)*(SELECT|WITH)\b/i;

const value = ({ column, type }: CatalogColumn): Sql =>
  /point|linestring|polygon|geom/.test(type) ? sql`ST_AsText(${sql.id(column)})` : sql.id(column);

/** A long value is hashed alone, since a string beyond max_allowed_packet would turn into null. */
const hashable = (column: CatalogColumn): Sql =>
  /^(medium|long)(text|blob)|json/.test(column.type)
    ? sql`QUOTE(SHA2(${value(column)}, 256))`
    : sql`QUOTE(CAST(${value(column)} AS BINARY))`;

export const mysql: Dialect = {
  product: 'MySQL',
  pool(url) {
    const own = new URL(url);
    own.search = String(new URLSearchParams([...url.searchParams].filter(([name]) => OWN_PARAMETERS.includes(name))));
    const pool = createPool({
      uri: own.href,
      connectionLimit: 1,
      connectTimeout: CONNECT_LIMIT_MS,
      // MySQL's default login needs the server's key. Only on loopback can nobody else send theirs instead.
      allowPublicKeyRetrieval: ['localhost', '127.0.0.1', '[::1]'].includes(url.hostname),
      resetOnRelease: false,
      dateStrings: true,
      jsonStrings: true,
      typeCast,
    });
    return new MysqlDialect({
      pool: pool as unknown as MysqlPool,
      onCreateConnection: async (connection) => void (await connection.executeQuery(CompiledQuery.raw(SETTINGS))),
    });
  },
  problemOf: (code) => PROBLEMS[code],

  beginRead: [
    'SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY',
    'START TRANSACTION WITH CONSISTENT SNAPSHOT',
  ],
  // InnoDB's log moves with every commit. The counts of statements cover the other engines.
  activity: sql`SHOW GLOBAL STATUS WHERE Variable_name REGEXP
    '^(Innodb_(lsn_current|redo_log_current_lsn)|Com_(insert|update|delete|replace|load|truncate|commit|[a-z]+_table).*)$'`,
  activityLagMs: 250,
  catalog: sql`
    SELECT c.table_schema AS \`schema\`, c.table_name AS \`table\`, c.column_name AS \`column\`, c.data_type AS type,
      IF(c.column_key = 'PRI', 'yes', NULL) AS inKey, c.column_type AS traits
    FROM information_schema.columns c
    WHERE c.table_schema = DATABASE() AND CAST(c.table_name AS BINARY) IN (
      SELECT CAST(table_name AS BINARY) FROM information_schema.tables
      WHERE table_schema = DATABASE() AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED'))
    ORDER BY c.table_name, c.ordinal_position`,
  tableName: ({ table }) => table,
  source: ({ name }) => sql.id(name),
  value,
  rowHash: ({ columns }) =>
    sql`CAST(CONV(LEFT(SHA2(CONCAT_WS(',', ${sql.join(columns.map(hashable))}), 256), 15), 16, 10) AS SIGNED)`,
  userQuery(text) {
    if (!READING_STATEMENT.test(text)) throw new Error('only a statement that reads rows is allowed');
    return sql.raw(text);
  },

  lock: (tables) => [sql`LOCK TABLES ${sql.join(tables.map(({ name }) => sql`${sql.id(name)} READ`))}`],
  unlock: sql`UNLOCK TABLES`,
  waiters: sql`SELECT id AS id FROM information_schema.processlist WHERE db = DATABASE() AND state LIKE 'Waiting for table%lock'`,
  alive: (ids) => sql`SELECT 1 FROM information_schema.processlist WHERE id IN (${sql.join(ids)})`,
  terminate: (id) => sql`KILL CONNECTION ${id}`,

  adminDatabase: () => '',
  createRight: 'Let the user create them, with GRANT ALL ON `onceover\\_%`.* TO name.',
  claim: (name) => sql`SELECT GET_LOCK(${name}, 0)`,
  unclaimed: (prefix) => sql`
    SELECT schema_name AS name FROM information_schema.schemata
    WHERE LOCATE(${prefix}, schema_name) = 1 AND IS_FREE_LOCK(schema_name)`,
  create: (name) => sql`CREATE DATABASE ${sql.id(name)}`,
  users: (name) => sql`SELECT id AS id FROM information_schema.processlist WHERE db = ${name}`,
  drop: (name) => sql`DROP DATABASE IF EXISTS ${sql.id(name)}`,
};
