import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { TranscriptReader } from '../src/index.js';
import { ids, SUMMARY, tempFolder } from './fixture.js';
import { calls, HermesStore, SCHEMAS } from './hermes-store.js';

/** Messages with equal `what` and `time` are copies. Small ranges make many. */
const message = fc.record({
  session: fc.constantFrom('root', 'root', 'tip', 'other'),
  what: fc.nat(5),
  time: fc.nat(4),
  state: fc.constantFrom('active', 'active', 'compacted', 'compacted', 'undone'),
  isModelOnly: fc.nat(9).map((n) => n === 0),
  isAltered: fc.boolean(),
});
const world = fc.record({
  messages: fc.array(message, { maxLength: 150, size: 'max' }),
  /** `merged` stores an order that the computed key would not give, so that the choice of rule shows. */
  order: fc.constantFrom('complete', 'merged', 'merged with a gap'),
  alone: fc.boolean(),
  limits: fc.infiniteStream(fc.integer({ min: 1, max: 9 })),
});

function stored({ what, isAltered }) {
  if (what === 0) return ['user', isAltered ? `${SUMMARY}\nAsk` : 'Ask', {}];
  if (what === 1) return ['assistant', '', { tool_calls: calls(['c1', 'terminal', isAltered ? {} : { long: 1 }]) }];
  return [what === 2 ? 'tool' : 'assistant', `text ${what}`, {}];
}

/** The rule, straight from its description. */
function model(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) groups.set(keyOf(row), [...(groups.get(keyOf(row)) ?? []), row]);
  return [...groups.values()].map((copies) => (copies.findLast(({ state }) => state === 'active') ?? copies.at(-1)).id);
}

it.each(Object.keys(SCHEMAS))('schema %s: any way of paging gives the rows of one read', async (schema) => {
  const folder = tempFolder();
  const has = (column) => SCHEMAS[schema].columns.includes(column);
  let runs = 0;
  const property = fc.asyncProperty(world, async ({ messages, order, alone, limits }) => {
    const store = new HermesStore(join(folder, String(runs++)), schema, 'DELETE');
    store.session('root', { end_reason: 'compression' });
    store.session('tip', { parent_session_id: 'root' });
    const all = messages.map((row, index) => ({ ...row, id: index + 1, state: has('active') ? row.state : 'active' }));
    const shown = all.filter((row) => row.state !== 'undone' && !(row.isModelOnly && has('display_metadata')));
    const computedKey = ({ what, time }) => `${what} ${time}`;
    const storedKey = order === 'complete' ? computedKey : ({ what, time }) => `${what >> 1} ${time}`;
    const gap = order === 'merged with a gap' ? shown.find(({ session }) => session === 'root') : undefined;
    store.database.exec('BEGIN');
    for (const row of all) {
      const [role, content, more] = stored(row);
      const first = shown.find((other) => other.session === row.session && storedKey(other) === storedKey(row));
      store.say(row.session, role, content, {
        ...more,
        timestamp: row.time,
        active: Number(row.state === 'active'),
        compacted: Number(row.state === 'compacted'),
        display_metadata: row.isModelOnly ? '{"model_only": true}' : row.isAltered ? '{broken' : null,
        display_order: row === gap ? null : (first ?? row).id,
      });
    }
    store.database.exec('COMMIT').close();

    const mine = shown.filter(({ session }) => session === 'root' || (!alone && session === 'tip'));
    const expected = model(mine, alone && has('display_order') && !gap ? storedKey : computedKey);
    const reader = new TranscriptReader({ home: store.home });
    const read = (cursor) => reader.page('root', { alone, limit: limits.next().value, ...cursor });
    expect(ids(await reader.rows('root', { alone }))).toEqual(expected);

    let page = await read({});
    const backwards = ids(page.rows);
    while (page.hasMore) backwards.unshift(...ids((page = await read({ before: page.first })).rows));
    expect(backwards).toEqual(expected);

    const forwards = ids((page = await read({ since: 'start' })).rows);
    for (let overlaps = true; page.hasMore; overlaps = !overlaps) {
      if (overlaps) forwards.pop();
      forwards.push(...ids((page = await read({ [overlaps ? 'from' : 'since']: page.last })).rows));
    }
    expect(forwards).toEqual(expected);
    expect(await read({ since: page.last })).toMatchObject({ rows: [], reset: false, last: page.last });
  });
  await fc.assert(property, { seed: 7, numRuns: 60 });
});

it.each(Object.keys(SCHEMAS))('schema %s: a whole read crosses its batches', async (schema) => {
  const store = new HermesStore(tempFolder(), schema);
  store.session('s');
  const written = Array.from({ length: 2500 }, (_, n) => store.say('s', 'user', `${n}`, n % 2 ? { timestamp: 1 } : {}));
  store.database.close();
  expect(ids(await new TranscriptReader({ home: store.home }).rows('s'))).toEqual(written);
});
