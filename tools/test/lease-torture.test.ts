import { beforeAll, describe, expect, test } from 'vitest';
import { check } from '../torture/check.js';
import { torture } from '../torture/torture.js';

const SHORT = { backend: 'sqlite', seed: 1, processes: 4, actions: 40, hasFencing: true } as const;
const rules = (violations) => new Set(violations.map(({ rule }) => rule));

describe('a short torture run', () => {
  let found;
  beforeAll(async () => void (found = await torture(SHORT)));

  test('breaks no rule, though old tokens were tried', () => {
    expect(found.violations).toEqual([]);
    expect(found.account.audit.map(({ action }) => action)).toContain('refuse');
  });

  const first = ({ notes }, name) => notes.find(({ event }) => event === name);
  const without = (rows, key, value) => rows.filter((row) => row[key] !== value);
  const anUpdate = ({ events, notes }) =>
    events.find(({ kind, id }) => kind === 'update' && notes.some((note) => note.id === id));

  test.each([
    ['two owners', (account) => ({ notes: [...account.notes, { ...first(account, 'acquired'), owner: 'rival' }] })],
    ['lost answer', (account) => ({ events: without(account.events, 'id', first(account, 'answered').id) })],
    ['lost report', (account) => ({ outlet: without(account.outlet, 'event', anUpdate(account).seq) })],
    ['repeated', ({ outlet }) => ({ outlet: [...outlet, { ...outlet.at(-1), seq: outlet.length + 1 }] })],
    ['out of order', ({ outlet }) => ({ outlet: outlet.toReversed().map((row, at) => ({ ...row, seq: at + 1 })) })],
  ])('fails the checker once its history is edited to show: %s', (rule, edit) => {
    expect(rules(check({ ...found.account, ...edit(found.account) }))).toContain(rule);
  });
});

test('the checker fails a build without fencing', async () => {
  const { violations } = await torture({ ...SHORT, actions: 5, hasFencing: false });
  expect(rules(violations)).toContain('stale publication');
});
