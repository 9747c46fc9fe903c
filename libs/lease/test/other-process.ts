import { writeSync } from 'node:fs';
import { sql } from 'kysely';
import { openCoordinator } from '../src/index.js';

const [part, location, ttl] = process.argv.slice(2);
const ttlMs = Number(ttl);
const tell = (event) => writeSync(1, `${JSON.stringify(event)}\n`);
process.stdin.on('end', () => process.exit()).resume();
const role = (await openCoordinator(location, { frozenTimeoutMs: part === 'freeze' ? 1000 : 30_000 })).role();

if (part === 'speak') await role.speak({ name: 'other', ttlMs, onEvent: tell });
else {
  const token = await role.acquire('other', ttlMs);
  await role
    .fence(token, async (db) => {
      await sql`INSERT INTO lease_cursors VALUES ('speaker', 'half done', 7)`.execute(db);
      tell({ event: 'inside' });
      process.kill(process.pid, part === 'freeze' ? 'SIGSTOP' : 'SIGKILL');
    })
    .then(
      () => tell({ event: 'ended', code: 'committed' }),
      ({ code }) => tell({ event: 'ended', code }),
    );
}
