import { expect, it } from 'vitest';
import { Bulletin } from '../src/recording/bulletin.js';

const plain = { path: '/orders', outcome: 'complete', drifted: false, findings: [] };
const drifted = { ...plain, drifted: true, findings: [{ kind: 'field_removed', field: 'total', actual: 'a value' }] };

it('tells of 20 plain and 10 drifted traces a second, and counts the rest', () => {
  let time = 0;
  const bulletin = new Bulletin(() => time);
  const batch = (...traces) => {
    const notices = bulletin.begin();
    for (const trace of traces) bulletin.note(trace);
    return notices;
  };
  expect(batch({ ...plain, outcome: 'open' })).toEqual([]);
  expect(batch(...Array(100).fill(plain))).toHaveLength(20);
  time = 999;
  const notices = batch(plain, ...Array(15).fill(drifted));
  expect(notices.map(({ skipped }) => skipped)).toEqual([81, ...Array(9).fill(0)]);
  expect(notices[0].findings).toEqual([{ kind: 'field_removed', field: 'total' }]);
  time = 1000;
  expect(batch(plain)).toMatchObject([{ skipped: 5, driftCount: 0 }]);
});
