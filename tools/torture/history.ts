import Sqlite from 'better-sqlite3';
import pg from 'pg';

/** The tables as they are stored, read with none of the library's code. */
export interface History {
  audit: { seq: number; action: string; actor: string; epoch: number; events: number }[];
  events: { seq: number; kind: string; id: string; text: string; question: number | null }[];
  outlet: { seq: number; event: number; audit: number }[];
}

export async function readHistory(location: string): Promise<History> {
  const all = async (select: (sql: string) => Promise<never[]>): Promise<History> => ({
    audit: await select('SELECT * FROM lease_audit ORDER BY seq'),
    events: await select('SELECT * FROM lease_events ORDER BY seq'),
    outlet: await select('SELECT * FROM lease_outlet ORDER BY seq'),
  });
  if (!location.startsWith('postgres://')) {
    const file = new Sqlite(location, { readonly: true });
    return all(async (sql) => file.prepare(sql).all() as never[]).finally(() => file.close());
  }
  const client = new pg.Client(location);
  client.setTypeParser(pg.types.builtins.INT8, Number);
  await client.connect();
  return all(async (sql) => (await client.query(sql)).rows as never[]).finally(() => client.end());
}
