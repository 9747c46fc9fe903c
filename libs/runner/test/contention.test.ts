import { expect, test } from 'vitest';
import { BUY, IDEMPOTENT, KNOWN, runFixture, verdicts } from './fixtures.js';

const schema = 'CREATE TABLE IF NOT EXISTS stock (id PRIMARY KEY, units); INSERT OR IGNORE INTO stock VALUES (1, 1);';
const contention = {
  requests: BUY.request,
  times: 3,
  repetitions: 2,
  baseline: { query: 'SELECT units FROM stock', equals: 1 },
  invariants: [
    { query: 'SELECT units FROM stock', equals: 0 },
    { status: 201, count: 1 },
  ],
};
const compete = (handler, more = {}) =>
  runFixture({ schema, handler, journey: [], faults: 'default', contention: { ...contention, ...more } });
const GUARDED = "run('UPDATE stock SET units = units - 1 WHERE units > 0').changes ? send(201, add()) : send(409, {})";

test('a check before the write oversells, with no barrier in the app', async () => {
  const result = await compete(`
    if (get('SELECT units FROM stock').units < 1) return send(409, {});
    db.pragma('busy_timeout = 0');
    for (;;) try { run('UPDATE stock SET units = units - 1'); break } catch { await sleep(2) }
    send(201, {})`);
  expect(verdicts(result)).toBe('FAIL FAIL PASS');
  expect(result.scenarios[0].findings[0]).toMatchObject({
    defect: 'unguarded_contention',
    message: expect.stringContaining('to give 0, found -'),
  });
});

test('a guarded write passes, and refusing everyone does not', async () => {
  expect(verdicts(await compete(GUARDED))).toBe('PASS PASS PASS');
  expect((await compete('send(409, {})')).control.verdict).toBe('FAIL');
});

test('a wrong baseline proves nothing', async () => {
  expect((await compete(GUARDED, { baseline: { query: 'SELECT units FROM stock', equals: 5 } })).verdict).toBe(
    'INVALID',
  );
});

test('an app that will not wait for a lock is not blamed for the gate', async () => {
  const impatient = "db.pragma('busy_timeout = 0');";
  expect(verdicts(await compete(impatient + GUARDED))).toBe('PASS PASS PASS');
  const race = async (handler) =>
    verdicts(await runFixture({ handler: impatient + handler, faults: 'concurrent_duplicate' }));
  expect(await race(IDEMPOTENT)).toBe('PASS PASS');
  expect(await race(`${KNOWN} await sleep(50); send(201, known ?? add())`)).toBe('FAIL PASS');
});
