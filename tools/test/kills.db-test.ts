import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { observeServer } from '@onceover/observers';
import { expect, inject, it, onTestFinished, vi } from 'vitest';
import { assertNothingLeft } from '../kills/kill-loop.js';
import { Workspace } from '../kills/workspace.js';

const APP = fileURLToPath(new URL('../../libs/runner/test/database-app.js', import.meta.url));
const LISTS = {
  postgres: 'SELECT datname AS name FROM pg_database',
  mysql: 'SELECT schema_name AS name FROM schemata',
};

it.each(['postgres', 'mysql'])('drops the %s databases that killed runs left', { timeout: 600_000 }, async (kind) => {
  const url = inject('servers')[kind];
  const space = new Workspace();
  const server = observeServer({ kind, url: kind === 'mysql' ? `${url}/information_schema` : url });
  onTestFinished(() => Promise.all([space.close(), server.close()]));
  const scratch = async () =>
    (await server.query(LISTS[kind])).map(({ name }) => name).filter((name) => name.startsWith('onceover_'));
  const shop = {
    app: { start: [process.execPath, APP], env: { DATABASE_URL: '{database_url}' } },
    state: { [kind]: url },
    journey: [{ request: { path: '/orders', headers: { 'Idempotency-Key': '{intent}' }, json: { item: 'tea' } } }],
    faults: ['concurrent_duplicate'],
  };
  writeFileSync(join(space.cwd, 'server.json'), JSON.stringify(shop));

  let abandoned = 0;
  for (const thenMs of [0, 30, 150, 500, 1200]) {
    const known = await scratch();
    const { child, ended } = space.start(['run', 'server.json']);
    const hasMadeOne = async () => expect((await scratch()).some((name) => !known.includes(name))).toBe(true);
    await vi.waitFor(hasMadeOne, { timeout: 120_000, interval: 10 });
    await sleep(thenMs);
    child.kill('SIGKILL');
    await ended;
    abandoned += (await scratch()).length;
  }
  expect(abandoned).toBeGreaterThan(0);

  const last = space.start(['run', 'server.json']);
  expect(await last.ended, last.log()).toBe(0);
  expect(await scratch()).toEqual([]);
  await assertNothingLeft(space);
});
