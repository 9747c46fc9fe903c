import { CompiledQuery, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { exactNumber } from './exact-number.js';
import { CONNECT_LIMIT_MS, LOCK_LIMIT_S, STATEMENT_LIMIT_S, type Dialect, type Problem } from './server.js';

const { builtins } = pg.types;
/** Every other type stays as the server's text. */
const PARSERS: Record<number, (text: string) => unknown> = {
  [builtins.BOOL]: (text) => text === 't',
  [builtins.BYTEA]: (text) => Buffer.from(text.slice(2), 'hex'),
  [builtins.INT2]: Number,
  [builtins.INT4]: Number,
  [builtins.INT8]: BigInt,
  [builtins.FLOAT4]: Number,
  [builtins.FLOAT8]: Number,
  [builtins.NUMERIC]: exactNumber,
  [builtins.TIMESTAMPTZ]: (text) => text.replace('+00', ''),
};

/** Going through pg_settings skips what an older server lacks. */
const SETTINGS = `SELECT set_config(name, wanted, false) FROM pg_settings JOIN (VALUES
  ('TimeZone', 'UTC'), ('DateStyle', 'ISO'), ('bytea_output', 'hex'), ('extra_float_digits', '1'),
  ('row_security', 'off'), ('jit', 'off'), ('max_parallel_workers_per_gather', '0'),
  ('lock_timeout', '${LOCK_LIMIT_S}s'), ('statement_timeout', '${STATEMENT_LIMIT_S}s'),
  ('idle_session_timeout', '0'), ('idle_in_transaction_session_timeout', '0'), ('transaction_timeout', '0')
) AS wanted (name, wanted) USING (name)`;

const PROBLEMS: Record<string, Problem> = {
  '28000': 'login',
  '28P01': 'login',
  '3D000': 'no_database',
  '42501': 'rights',
  '55P03': 'locked',
  '40P01': 'schema_moved',
  '42P01': 'schema_moved',
  '42703': 'schema_moved',
};

export const postgres: Dialect = {
  product: 'PostgreSQL',
  pool(url) {
    const pool = new pg.Pool({
      connectionString: url.href.replace(/^[^:]+/, 'postgres'),
      max: 1,
      idleTimeoutMillis: 0,
      connectionTimeoutMillis: CONNECT_LIMIT_MS,
      types: { getTypeParser: (type: number) => PARSERS[type] ?? String },
    });
    // A lost connection fails the next statement. Unheard, it would end this process.
    pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
    return new PostgresDialect({
      pool,
      onCreateConnection: async (connection) => void (await connection.executeQuery(CompiledQuery.raw(SETTINGS))),
    });
  },
  problemOf: (code) => PROBLEMS[code],

  beginRead: ['BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY'],
  activity: sql`SELECT pg_current_snapshot()::text`,
  activityLagMs: 0,
  // The key is the primary key, or else a unique index on plain columns. Partitions are read through their parent.
  catalog: sql`
    SELECT n.nspname AS schema, c.relname AS table, a.attname AS column,
      CASE WHEN t.typcategory = 'A' THEN 'array' ELSE t.typname END AS type,
      a.attnum = ANY (k.columns) AS "inKey", concat(c.relkind, c.oid, ' ', a.attnum) AS traits
    FROM pg_class c
    JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN LATERAL (
      SELECT (indkey::int2[])[0:indnkeyatts - 1] AS columns FROM pg_index
      WHERE indrelid = c.oid AND indisunique AND indpred IS NULL AND indexprs IS NULL
      ORDER BY indisprimary DESC, indexrelid LIMIT 1
    ) k ON true
    WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
    ORDER BY c.oid, a.attnum`,
  tableName: ({ schema, table }) => (schema === 'public' ? table : `${schema}.${table}`),
  source: ({ columns: [first] }) =>
    sql`${sql.raw(first!.traits.startsWith('p') ? '' : 'ONLY ')}${sql.id(first!.schema, first!.table)}`,
  value: ({ column, type }) => (type === 'array' ? sql`to_json(${sql.id(column)})` : sql.id(column)),
  // Every write gives a row a new place and a new transaction, so its content need not be hashed.
  rowHash: () => sql`hashtidextended(ctid, xmin::text::bigint)`,
  // With a parameter, the server takes one statement only.
  userQuery: (text, limit) => sql`SELECT * FROM (${sql.raw(text)}\n) AS answer LIMIT ${limit}`,

  lock: (tables) => [sql`BEGIN`, sql`LOCK TABLE ${sql.join(tables.map(postgres.source))} IN SHARE MODE`],
  unlock: sql`ROLLBACK`,
  // Autovacuum waits too, in a mode of its own.
  waiters: sql`
    WITH RECURSIVE waiting AS (
      SELECT pid, pg_blocking_pids(pid) AS blockers FROM pg_locks WHERE NOT granted AND mode <> 'ShareUpdateExclusiveLock'
    ), parked (id) AS (
      SELECT pg_backend_pid() UNION SELECT pid FROM waiting JOIN parked ON id = ANY (blockers)
    )
    SELECT id FROM parked WHERE id <> pg_backend_pid()`,
  alive: (ids) => sql`SELECT 1 FROM pg_locks WHERE pid IN (${sql.join(ids)})`,
  terminate: (id) => sql`SELECT pg_terminate_backend(${id})`,

  adminDatabase: (given) => given || 'postgres',
  createRight: 'Let the user create databases, with ALTER ROLE name CREATEDB.',
  // Unlike an advisory lock, this shows from every database of the server.
  claim: (name) => sql`SELECT set_config('application_name', ${name}, false)`,
  unclaimed: (prefix) => sql`
    SELECT datname AS name FROM pg_database
    WHERE starts_with(datname, ${prefix}) AND pg_has_role(datdba, 'USAGE')
      AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = pg_database.datname)`,
  // Any session in template1 would make copying it fail.
  create: (name) => sql`CREATE DATABASE ${sql.id(name)} TEMPLATE template0`,
  drop: (name) => sql`DROP DATABASE IF EXISTS ${sql.id(name)} WITH (FORCE)`,
};
