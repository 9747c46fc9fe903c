import { fileURLToPath } from 'node:url';
import { createScratchDatabase, observeServer } from '@onceover/observers';
import { afterEach, describe, expect, inject, test } from 'vitest';
import { runCase } from '../src/index.js';
import { browsers, BUY } from './fixtures.js';

const APP = fileURLToPath(new URL('database-app.js', import.meta.url));
const defects = ({ findings }) => findings.map(({ defect }) => defect);

describe.each(['postgres', 'mysql'] as const)('%s', (kind) => {
  const url = inject('servers')[kind];

  const run = ({ flaw = '', database = '{database_url}', state = url, ...rest }) =>
    runCase(
      {
        app: { start: [process.execPath, APP], env: { DATABASE_URL: database, FLAW: flaw } },
        state: [{ [kind]: state }],
        journey: [BUY],
        ...rest,
      },
      { browsers },
    );

  afterEach(async () => {
    const server = observeServer({ kind, url: kind === 'mysql' ? `${url}/information_schema` : url });
    const list =
      kind === 'mysql' ? 'SELECT schema_name AS name FROM schemata' : 'SELECT datname AS name FROM pg_database';
    const names = (await server.query(list).finally(server.close)).map(({ name }) => name);
    expect(names.length).toBeGreaterThan(0);
    expect(names.join()).not.toContain('onceover');
  });

  test('a check-then-insert race fails only when the copies are held together', async () => {
    const { scenarios, control } = await run({ flaw: 'race', faults: ['silent_resend', 'concurrent_duplicate'] });
    expect([...scenarios, control].map(({ verdict }) => verdict)).toEqual(['PASS', 'FAIL', 'PASS']);
    expect(defects(scenarios[1])).toContain('check_then_insert');
    expect(JSON.stringify(scenarios[1].timeline)).toContain('2 of 2 writers parked');
  });

  test('a crash between two commits leaves a half-finished write', async () => {
    const { scenarios } = await run({ flaw: 'half_write', faults: ['crash_mid_write'] });
    expect(scenarios.map(({ verdict }) => verdict).sort()).toEqual(['FAIL', 'PASS']);
    expect(scenarios.flatMap(defects)).toEqual(['half_finished_write']);
  });

  test('the repaired twin passes every fault, and the result holds no password', async () => {
    const result = await run({ expect: { sql: [{ query: 'SELECT sum(price) FROM items', equals: 4.5 }] } });
    const passed = result.scenarios.filter(({ verdict }) => verdict === 'PASS').map(({ fault }) => fault);
    expect(result.verdict).toBe('PASS');
    expect(passed).toEqual(expect.arrayContaining(['restart_after_commit', 'concurrent_duplicate', 'crash_mid_write']));
    expect(JSON.stringify(result)).not.toContain(new URL(url).password);
  });

  test.each([
    ['oversell', 'FAIL'],
    ['', 'PASS'],
  ])('contention for the last unit with the flaw "%s" is a %s', async (flaw, verdict) => {
    const contention = {
      requests: [{ path: '/last', json: {} }],
      times: 3,
      invariants: [
        { query: 'SELECT units FROM stock', equals: 0 },
        { status: 201, count: 1 },
      ],
    };
    expect((await run({ flaw, contention, journey: undefined })).verdict).toBe(verdict);
  });

  test('a database that the case names is watched, and is neither gated nor dropped', async () => {
    const own = await createScratchDatabase({ kind, url });
    try {
      const result = await run({ database: own.url, state: own.url, faults: ['after_commit', 'crash_mid_write'] });
      expect(result.scenarios.filter(({ verdict }) => verdict === 'PASS').map(({ fault }) => fault)).toEqual([
        'after_commit',
      ]);
      expect(result.verdict).toBe('PASS');
      expect(await own.observer.rows('orders')).not.toEqual([]);
    } finally {
      await own.drop();
    }
  });

  test.each([
    ['hunter2', 'Check the user name and password'],
    ['hunter2%', 'a % that starts no escape'],
  ])('the password %s is an error that names the mend', async (password, mend) => {
    const result = await run({ state: Object.assign(new URL(url), { password }).href });
    expect(result.verdict).toBe('ERROR');
    expect(JSON.stringify(result)).toContain(mend);
    expect(JSON.stringify(result)).not.toContain('hunter2');
  });
});
