import { OnceoverError, type Cell, type Row } from '@onceover/contract';
import { sql } from 'kysely';
import type { TableVersions } from '../row-diff.js';
import { readCatalog, selectedRow, selectList } from './catalog.js';
import type { Connection } from './connection.js';
import { MAX_STORED_ROWS, type Table } from './server.js';

const BUCKETS = 1024;
/** Up to this size, fetching a table costs less than asking which parts of it changed. */
const SMALL_TABLE_ROWS = 200;

/** A count of rows and the sum of their hashes. */
type Totals = { size: unknown; total: unknown };
const digestOf = ({ size, total }: Totals): string => `${size} ${total}`;

interface Bucket {
  size: number;
  total: bigint;
  rows: Row[];
}

interface TableCopy {
  table: Table;
  definition: string;
  digest: string;
  /** Rows, grouped by their hash. Snapshots share the buckets and tables that did not change between them. */
  buckets: Map<number, Bucket>;
}

export type Snapshot = Map<string, TableCopy>;

/** The present rows. The server sums up each table, and only the parts that differ from `previous` are fetched. */
export async function takeSnapshot(connection: Connection, previous: Snapshot): Promise<Snapshot> {
  const { dialect } = connection.server;
  const tables = [...(await readCatalog(connection)).values()];
  const snapshot: Snapshot = new Map();
  if (tables.length === 0) return snapshot;

  const sums = tables.map(
    (table, index) =>
      sql`SELECT ${sql.lit(index)} AS place, count(*) AS size, sum(${dialect.rowHash(table)}) AS total FROM ${dialect.source(table)}`,
  );
  const totals = await connection.run(sql<Totals & { place: unknown }>`${sql.join(sums, sql` UNION ALL `)}`);
  if (totals.reduce((rows, { size }) => rows + Number(size), 0) > MAX_STORED_ROWS) {
    throw new OnceoverError(
      'store_unreadable',
      `The ${dialect.product} database holds more than 1,000,000 rows. Test on a smaller set of data.`,
    );
  }

  for (const found of totals) {
    const table = tables[Number(found.place)]!;
    const definition = JSON.stringify(table);
    const known = previous.get(table.name);
    const reusable = known?.definition === definition ? known : undefined;
    const digest = digestOf(found);
    if (reusable?.digest === digest) snapshot.set(table.name, reusable);
    else {
      const size = Number(found.size);
      const buckets =
        size === 0 ? new Map() : await readBuckets(connection, table, size > SMALL_TABLE_ROWS ? reusable : undefined);
      snapshot.set(table.name, { table, definition, digest, buckets });
    }
  }
  return snapshot;
}

async function readBuckets(connection: Connection, table: Table, known?: TableCopy): Promise<Map<number, Bucket>> {
  const { dialect } = connection.server;
  const [source, hash] = [dialect.source(table), dialect.rowHash(table)];
  const bucketOfRow = sql`(${hash} & ${sql.lit(BUCKETS - 1)})`;
  const buckets = new Map<number, Bucket>();
  let filter = sql``;
  if (known) {
    const stale: number[] = [];
    const summary = sql<Totals & { bucket: unknown }>`
      SELECT ${bucketOfRow} AS bucket, count(*) AS size, sum(${hash}) AS total FROM ${source} GROUP BY 1`;
    for (const found of await connection.run(summary)) {
      const bucket = known.buckets.get(Number(found.bucket));
      if (bucket && digestOf(bucket) === digestOf(found)) buckets.set(Number(found.bucket), bucket);
      else stale.push(Number(found.bucket));
    }
    if (stale.length === 0) return buckets;
    filter = sql`WHERE ${bucketOfRow} IN (${sql.raw(stale.join())})`;
  }
  const select = sql<
    Record<string, unknown>
  >`SELECT ${hash} AS hash, ${selectList(dialect, table)} FROM ${source} ${filter}`;
  for (const selected of await connection.run(select)) {
    const rowHash = BigInt(selected.hash as bigint);
    const place = Number(rowHash & BigInt(BUCKETS - 1));
    const bucket = buckets.get(place) ?? { size: 0, total: 0n, rows: [] };
    buckets.set(place, bucket);
    bucket.size = bucket.rows.push(selectedRow(table, selected));
    bucket.total += rowHash;
  }
  return buckets;
}

export function* snapshotVersions(before: Snapshot, after: Snapshot): Generator<TableVersions> {
  for (const table of new Set([...before.keys(), ...after.keys()])) {
    const [earlier, later] = [before.get(table), after.get(table)];
    if (earlier === later) continue;
    const { key, columns } = (later ?? earlier)!.table;
    const order = key.length > 0 ? key : columns.map(({ column }) => column);
    const unshared = (own?: TableCopy, other?: TableCopy) =>
      [...(own?.buckets ?? [])]
        .flatMap(([place, bucket]) => (other?.buckets.get(place) === bucket ? [] : bucket.rows))
        .sort((one, next) => order.reduce((sign, column) => sign || compareCells(one[column], next[column]), 0))
        .map((row) => ({ row }));
    yield { table, key, before: unshared(earlier, later), after: unshared(later, earlier) };
  }
}

function compareCells(one: Cell | undefined, other: Cell | undefined): number {
  if (typeof one === 'number' && typeof other === 'number') return one - other;
  if (typeof one === 'number' || typeof other === 'number') return typeof one === 'number' ? -1 : 1;
  const [left, right] = [JSON.stringify(one ?? null), JSON.stringify(other ?? null)];
  return Number(left > right) - Number(left < right);
}
