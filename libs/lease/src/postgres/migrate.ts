import { sql, type Kysely } from 'kysely';
import { LeaseError } from '../lease-error.js';
import { META_TABLE, migrations, type Tables } from '../tables.js';

const SCRIPTS = migrations('');

async function acceptedVersion(db: Kysely<Tables>): Promise<number> {
  const { rows } =
    await sql`SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'lease_meta'`.execute(db);
  if (rows.length === 0) return 0;
  const format = await db.selectFrom('lease_meta').select('value').where('name', '=', 'format').executeTakeFirst();
  const version = Number(format?.value ?? 0);
  if (version <= SCRIPTS.length) return version;
  const cause = `The lease tables have format ${version}, and this version reads up to format ${SCRIPTS.length}.`;
  throw new LeaseError('unavailable', `${cause} Upgrade Onceover, or use another database.`);
}

/** Call inside a transaction. Tables that are up to date are only read. */
export async function migrate(db: Kysely<Tables>): Promise<void> {
  if ((await acceptedVersion(db)) === SCRIPTS.length) return;
  await sql`SELECT pg_advisory_xact_lock(hashtext('onceover lease tables'))`.execute(db);
  for (const script of SCRIPTS.slice(await acceptedVersion(db))) await sql.raw(META_TABLE + script).execute(db);
  const value = String(SCRIPTS.length);
  await db
    .insertInto('lease_meta')
    .values({ name: 'format', value })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
    .execute();
}
