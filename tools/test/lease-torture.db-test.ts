import { expect, test } from 'vitest';
import { torture } from '../torture/torture.js';

const SHORT = { backend: 'postgres', seed: 1, processes: 4, actions: 40, hasFencing: true } as const;

test('a short torture run, with a restart of the server, breaks no rule', async () => {
  const { violations, tally } = await torture(SHORT);
  expect({ violations, restarts: tally.restarts }).toEqual({ violations: [], restarts: 1 });
});

test('the checker fails a build without fencing on PostgreSQL too', async () => {
  const { violations } = await torture({ ...SHORT, actions: 5, hasFencing: false });
  expect(violations.map(({ rule }) => rule)).toContain('stale publication');
});
