import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import pg from 'pg';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { openCoordinator } from '../src/index.js';
import { eventually, LONG, open, refusal, speak, start, update } from './fixture.js';
import { leaseSuite } from './lease-suite.js';
import { recordSuite } from './record-suite.js';

const server = inject('servers').postgres;

async function administer(statement) {
  const client = new pg.Client(server);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

async function freshDatabase() {
  const name = `lease_${randomUUID().slice(-12)}`;
  await administer(`CREATE DATABASE ${name}`);
  onTestFinished(() => administer(`DROP DATABASE ${name} WITH (FORCE)`));
  return new URL(name, server).href;
}

leaseSuite(freshDatabase);
recordSuite(freshDatabase);

describe('PostgreSQL', () => {
  test('the server ends a transaction whose process is frozen, and none of it commits', async () => {
    const url = await freshDatabase();
    const role = await open(url);
    const frozen = start('freeze', url, 2000);
    await frozen.told('inside');
    await role.report(update('u'));
    const token = await eventually(async () => (await role.acquire('bob', LONG)) ?? expect.fail('Still held.'));
    frozen.child.kill('SIGCONT');
    expect(await frozen.told('ended')).toMatchObject({ code: 'unavailable' });
    expect((await role.fence(token, (db) => sql`SELECT * FROM lease_cursors`.execute(db))).rows).toEqual([]);
  });

  test('an outage is told without the password, publishes nothing, and is outlasted', async () => {
    const url = await freshDatabase();
    const { pathname, password } = new URL(url);
    const name = pathname.slice(1);
    const role = await open(url);
    const speaker = speak(role);
    const errors = [];
    const next = role.watch({ onError: (error) => errors.push(error) }).next();
    await eventually(() => expect(speaker.names()).toEqual(['acquired']));
    await administer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
    await administer(`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '${name}'`);
    await expect(role.report(update('lost'))).rejects.toMatchObject(refusal('unavailable'));
    await eventually(() => expect([speaker.names()[1], errors[0]?.code]).toEqual(['error', 'unavailable']));
    expect(JSON.stringify(speaker.events)).not.toContain(password);
    await administer(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
    await role.report(update('kept'));
    expect((await next).value).toMatchObject({ seq: 1, id: 'kept' });
  });

  test('a fence whose failed query was swallowed does not pass for committed', async () => {
    const role = await open(await freshDatabase());
    const swallowing = (db) => sql`SELECT 1 / 0`.execute(db).catch(() => {});
    await expect(role.fence(await role.acquire('ada', LONG), swallowing)).rejects.toThrow(/aborted/);
  });

  test('tables of a newer format are refused', async () => {
    const url = await freshDatabase();
    const role = await open(url);
    const upgrade = (db) => sql`UPDATE lease_meta SET value = '99' WHERE name = 'format'`.execute(db);
    await role.fence(await role.acquire('ada', LONG), upgrade);
    await expect(openCoordinator(url)).rejects.toMatchObject(refusal('unavailable', /format 99/));
  });
});
