import { createHmac, randomBytes } from 'node:crypto';
import { createRedactor } from '@onceover/redact';
import type { Backend, Transaction } from '../backend.js';

export interface Secrets {
  mask(text: string): string;
  digest(...content: unknown[]): string;
}

/** Keyed by the database, so that every process masks and digests alike. */
export async function loadSecrets(backend: Backend, declared: string[]): Promise<Secrets> {
  const select = ({ db }: Transaction): Promise<{ value: string } | undefined> =>
    db.selectFrom('lease_meta').select('value').where('name', '=', 'key').executeTakeFirst();
  const create = async ({ db }: Transaction): Promise<{ value: string }> => {
    const row = { name: 'key', value: randomBytes(32).toString('hex') };
    await db.insertInto('lease_meta').values(row).execute();
    return row;
  };
  const { value } =
    (await backend.read(select)) ?? (await backend.write(async (within) => (await select(within)) ?? create(within)));
  const key = Buffer.from(value, 'hex');
  return {
    // A redactor learns as it goes. A new one each time keeps the result independent of this process's past.
    mask: (text) => createRedactor({ key, secrets: declared }).text(text),
    digest: (...content) => createHmac('sha256', key).update(JSON.stringify(content)).digest('hex').slice(0, 32),
  };
}
