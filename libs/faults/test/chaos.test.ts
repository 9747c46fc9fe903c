import { expect, test } from 'vitest';
import { ChaosEngine } from '../src/index.js';

const rule = (given) => ({
  id: 'a',
  fault: 'status',
  route: '/',
  probability: 1,
  seed: 0,
  hits: 0,
  expiresAt: '2100-01-01',
  ...given,
});

function fired(rules, count = 200, request = { method: 'GET', path: '/orders/7?x=1' }) {
  const engine = new ChaosEngine();
  engine.arm(rules.map(rule));
  return Array.from({ length: count }, () => engine.pick(request)?.id ?? '-').join('');
}

test('a seed picks the same requests every time, and another seed picks others', () => {
  const picks = fired([{ probability: 0.3 }]);
  expect(fired([{ probability: 0.3 }])).toBe(picks);
  expect(fired([{ probability: 0.3, seed: 1 }])).not.toBe(picks);
  expect(Math.abs(picks.replaceAll('-', '').length - 60)).toBeLessThan(20);
});

test.each([
  { probability: 0 },
  { expiresAt: '2001-01-01' },
  { method: 'POST' },
  { route: '/order' },
  { route: '/orders/*/*' },
])('%j never fires', (given) => expect(fired([given])).not.toContain('a'));

test('a spent rule gives way to the next', () => {
  expect(
    fired(
      [
        { first: 2, route: '/orders/{id}' },
        { id: 'b', first: 2, hits: 1 },
      ],
      5,
    ),
  ).toBe('aab--');
});
