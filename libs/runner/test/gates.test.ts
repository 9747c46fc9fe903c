import { expect, test } from 'vitest';
import { IDEMPOTENT, runFixture } from './fixtures.js';

test('a crash point that the app writes straight past does not apply', async () => {
  // This driver cannot turn triggers off, and dropping them comes to the same.
  const handler = `for (const name of db.prepare("SELECT name FROM sqlite_schema WHERE type = 'trigger'").pluck().all())
    db.exec('DROP TRIGGER ' + name); ${IDEMPOTENT}`;
  const { verdict, notApplicable } = await runFixture({ handler, faults: ['after_commit', 'crash_mid_write'] });
  expect(verdict).toBe('PASS');
  expect(notApplicable).toMatchObject([{ fault: 'crash_mid_write', reason: expect.stringContaining('triggers off') }]);
});

test('a race that passes with no gate says so', async () => {
  const notesWith = async (timeout) =>
    (
      await runFixture({
        handler: `db.pragma('busy_timeout = ${timeout}'); ${IDEMPOTENT}`,
        faults: 'concurrent_duplicate',
      })
    ).scenarios[0].notes;
  expect(await notesWith(0)).toEqual([expect.stringContaining('No gate')]);
  expect(await notesWith(5000)).toEqual([]);
});
