import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judge } from '../src/index.js';

const START = Date.parse('2027-03-01T10:00:00Z');
const probes = { rows: [], sql: [] };
const post = (fate = 'answered') => ({
  at: 0,
  step: 0,
  method: 'POST',
  url: '/orders',
  headers: [],
  body: '{"item":"green tea"}',
  fate,
  reply: { status: 200, headers: [], body: '' },
});
const pass = (delta, exchanges = [post()]) => ({
  exchanges,
  checkpoints: [{ exchange: 0, before: [], after: delta }],
  delta,
  late: [],
  readings: {},
  baselineProbes: probes,
  probes,
});
const added = (table, ...rows) => ({ table, key: ['id'], added: rows, removed: [], changed: [] });
const changed = (table, before, after) => ({
  ...added(table),
  changed: [{ before: { id: 1, ...before }, after: { id: 1, ...after } }],
});

function scenarioOf({ once, second = once, twice = once, found, unprompted = [] }) {
  return judge({
    version: 1,
    id: 'x',
    startedAt: new Date(START).toISOString(),
    durationMs: 60_000,
    case: { name: 'x', ignore: [] },
    stores: [],
    freshData: true,
    blockedHosts: [],
    log: [],
    references: { once: [pass(once), pass(second)], twice: pass(twice), unprompted: [unprompted] },
    scenarios: [
      {
        fault: 'after_commit',
        write: { index: 0, step: 0, method: 'POST', route: '/orders', occurrence: 0 },
        pass: pass(found, [post('lost'), post()]),
        fired: { exchange: 0, before: [], after: once },
        recovery: { by: 'repeat', confirmable: false },
        timeline: [],
        screenshots: [],
        log: [],
      },
    ],
  }).scenarios[0];
}
const kindsOf = (runs) => scenarioOf(runs).findings.map(({ kind }) => kind);
const order = (more = {}) => ({ id: 1, item: 'green tea', ...more });

test('whatever ids and times a run has, one order passes and any other number fails', () => {
  const row = fc.record({ id: fc.uuid(), seconds: fc.nat(59) }).map(({ id, seconds }) => {
    const at = START + seconds * 1000;
    return order({
      id,
      at: new Date(at).toISOString(),
      unix: at / 1000,
      expires_at: at + 30 * 864e5,
      doc: JSON.stringify({ id, at }),
    });
  });
  fc.assert(
    fc.property(fc.uniqueArray(row, { minLength: 3, maxLength: 7, selector: ({ id }) => id }), ([a, b, c, ...rows]) => {
      const runs = {
        once: [added('orders', a)],
        second: [added('orders', b)],
        twice: [added('orders', c)],
        found: [added('orders', ...rows)],
      };
      expect(kindsOf(runs)).toEqual([['missing'], []][rows.length] ?? ['repeated']);
    }),
    { seed: 1 },
  );
});

test('a total that moves any whole number of times is repeated, beyond 2^53 too', () => {
  fc.assert(
    fc.property(fc.bigInt(2n ** 54n, 2n ** 56n), fc.bigInt(1n, 10_000n), fc.bigInt(1n, 4n), (start, price, count) => {
      const debit = (times) => [
        changed('wallet', { cents: { int: `${start}` } }, { cents: { int: `${start - price * times}` } }),
      ];
      expect(kindsOf({ once: debit(1n), found: debit(count) })).toEqual(count === 1n ? [] : ['repeated']);
    }),
    { seed: 2 },
  );
});

test('a total that overshoots by a part of its step is repeated', () => {
  const debit = (cents) => [changed('wallet', { cents: 9000 }, { cents })];
  expect(kindsOf({ once: debit(4000), found: debit(3500) })).toEqual(['repeated']);
});

test('a time that equals the clean runs only by the second is no finding', () => {
  const at = (time) => [added('orders', order({ created: `2027-03-01 ${time}` }))];
  expect(kindsOf({ once: at('10:00:00'), found: at('10:00:41') })).toEqual([]);
});

test('a date that is extended twice is a finding', () => {
  const until = (date) => [changed('plans', { paid_until: '2027-04-01 00:00:00' }, { paid_until: `${date} 00:00:00` })];
  expect(kindsOf({ once: until('2027-05-01'), found: until('2027-06-01') })).toEqual(['altered']);
});

test('a list in a JSON column that grows twice is a finding', () => {
  const cart = (...items) => [changed('carts', { doc: '{"items":[]}' }, { doc: JSON.stringify({ items }) })];
  expect(kindsOf({ once: cart('tea'), found: cart('tea', 'tea') })).toEqual(['repeated']);
});

test('a copy that the app kept unique is still a copy', () => {
  const first = order({ slug: 'tea-{intent}' });
  expect(
    kindsOf({
      once: [added('orders', first)],
      found: [added('orders', first, order({ id: 2, slug: 'tea-{intent}-2' }))],
    }),
  ).toEqual(['repeated']);
});

test('records of the retry itself are notes', () => {
  const once = [added('orders', order({ retries: 0 })), added('history', { id: 1, action: 'created' })];
  const found = [
    added('orders', order({ retries: 1 })),
    added('history', { id: 1, action: 'created' }, { id: 2, action: 'ignored' }),
  ];
  expect(scenarioOf({ once, found })).toMatchObject({
    verdict: 'PASS',
    notes: [expect.any(String), expect.any(String)],
  });
});

test('a number that rises from one on the retry is a counter, unless it is a quantity', () => {
  const rises = (column) =>
    kindsOf({ once: [added('orders', order({ [column]: 1 }))], found: [added('orders', order({ [column]: 2 }))] });
  expect([rises('x'), rises('quantity')]).toEqual([[], ['repeated']]);
});

test('request logs are left out, whether or not they log reads', () => {
  const logs = (count) => [
    added('orders', order()),
    added('hits', ...Array.from({ length: count }, (_, id) => ({ id }))),
    added('access', ...Array.from({ length: count }, (_, id) => ({ id, line: 'POST /orders' }))),
  ];
  expect(kindsOf({ once: logs(1), found: logs(2), unprompted: [added('hits', { id: 0 })] })).toEqual([]);
});
