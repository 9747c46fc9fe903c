import { expect, test } from 'vitest';
import { observeHttp } from '../src/index.js';

const none = { key: [], added: [], removed: [], changed: [] };

async function observing(first: unknown, then: unknown) {
  let document = first;
  const read = async () => (typeof document === 'string' ? document : JSON.stringify(document));
  const observer = observeHttp({ name: 'state', read });
  await observer.mark();
  document = then;
  return observer;
}
const changesBetween = async (before: unknown, after: unknown) => (await observing(before, after)).changes();

test.each(['id', '_id', 'uuid'])('a top-level list is keyed by %s', async (id) => {
  const [one, two, edited, three] = [{ [id]: 1 }, { [id]: 2, v: 'a' }, { [id]: 2, v: 'b' }, { [id]: 3 }];
  expect(await changesBetween([one, two], [three, edited])).toEqual([
    { table: 'state', key: [id], added: [three], removed: [one], changed: [{ before: two, after: edited }] },
  ]);
});

test('a repeated id is an added row, not a hidden one', async () => {
  expect(await changesBetween([{ id: 1 }], [{ id: 1 }, { id: 1 }])).toEqual([
    { ...none, table: 'state', added: [{ id: 1 }] },
  ]);
});

test('the order of rows and of fields is no change', async () => {
  expect(await changesBetween([{ a: 1, b: 2 }, { a: 3 }], [{ a: 3 }, { b: 2, a: 1 }])).toEqual([]);
});

test('nested lists, lists of scalars and loose scalars each make a table', async () => {
  const after = { data: { orders: [{ id: 1, to: { city: 'Oslo' }, items: ['x'] }] }, tags: ['a', 'a'], meta: { n: 1 } };
  expect(await changesBetween({ data: { orders: [] }, tags: ['a'], meta: { n: 0 } }, after)).toEqual([
    { ...none, table: 'data.orders', key: ['id'], added: [{ id: 1, 'to.city': 'Oslo', 'items.0': 'x' }] },
    { ...none, table: 'state', changed: [{ before: { 'meta.n': 0 }, after: { 'meta.n': 1 } }] },
    { ...none, table: 'tags', added: [{ value: 'a' }] },
  ]);
});

test('scalars make way for a list of the same name', async () => {
  expect(await changesBetween({ state: [] }, { state: [7], total: 1 })).toEqual([
    { ...none, table: 'state', added: [{ value: 7 }] },
    { ...none, table: 'state_fields', changed: [{ before: {}, after: { total: 1 } }] },
  ]);
});

test('a list that was null is only a list', async () => {
  expect(await changesBetween({ state: null }, { state: [7] })).toEqual([
    { ...none, table: 'state', added: [{ value: 7 }] },
  ]);
});

test('large numbers keep their value', async () => {
  const delta = await changesBetween('[]', '[{"id": 9007199254740993, "v": 1e999}]');
  expect(delta[0]?.added).toEqual([{ id: { int: '9007199254740993' }, v: 'Infinity' }]);
});

test('the same answer is the same array, until the baseline moves', async () => {
  const observer = await observing([], [1]);
  expect(await observer.changes()).toBe(await observer.changes());
  await observer.mark();
  expect(await observer.changes()).toEqual([]);
});

test('gives rows, and explains what it cannot answer', async () => {
  const observer = await observing({}, { notes: [{ id: 1 }] });
  expect(await observer.rows('notes')).toEqual([{ id: 1 }]);
  await expect(observer.rows('nots')).rejects.toThrow('The tables are: notes.');
  await expect(observer.rows('notes', 'id = 1')).rejects.toMatchObject({ code: 'bad_query' });
  await expect(changesBetween([], '<html>')).rejects.toMatchObject({
    code: 'store_unreadable',
    message: expect.stringContaining('HTML'),
  });
});
