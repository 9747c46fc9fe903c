import { expect, test } from 'vitest';
import { runCase } from '../src/index.js';
import { browsers, THREE, verdicts } from './fixtures.js';

const VARIANTS = {
  broken: 'PASS FAIL FAIL PASS',
  'half-repaired': 'PASS PASS FAIL PASS',
  repaired: 'PASS PASS PASS PASS',
};
const run = (name) => runCase(`apps/examples/cases/${name}.yaml`, { browsers, faults: THREE });

for (const app of ['checkout', 'checkout-api', 'booking'])
  test.for(Object.entries(VARIANTS))(`${app}, %s`, async ([variant, expected]) => {
    expect(verdicts(await run(`${app}-${variant}`))).toBe(expected);
  });

test('a finding says what happened, shows the rows and names the repair', async () => {
  const { scenarios, ignored } = await run('checkout-half-repaired');
  const [order, debit] = scenarios[2].findings;
  expect(order.found).toMatchObject([{ note: 'gift {intent}' }, { note: 'gift {intent}' }]);
  expect(order.defect).toBe('receipts_in_memory');
  expect(debit.message).toBe('One action debited `wallet.cents` twice: expected -500, found -1000.');
  expect(ignored.map(({ what }) => what)).toEqual(['orders.id', 'orders.created_at']);
  expect(scenarios[2].screenshots.map(({ name, data }) => [name, data.slice(0, 4)])).toEqual([
    ['fault', '/9j/'],
    ['end', '/9j/'],
  ]);
});
