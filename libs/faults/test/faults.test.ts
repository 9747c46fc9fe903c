import { FAULT_NAMES } from '@onceover/contract';
import { expect, it } from 'vitest';
import { faultNamed, FAULTS, triggerOn, whyNotApplicable } from '../src/index.js';

it('describes every fault that a case can name', () => {
  expect(FAULTS.map(({ name }) => name)).toEqual(FAULT_NAMES);
  expect(FAULTS.filter(({ summary }) => !summary)).toEqual([]);
});

it('restarts only an app that Onceover started', () => {
  expect(whyNotApplicable(faultNamed('restart_after_commit'), { ownsApp: false })).toMatch(/app\.start/);
  expect(whyNotApplicable(faultNamed('restart_after_commit'), { ownsApp: true })).toBeUndefined();
  expect(whyNotApplicable(faultNamed('after_commit'), { ownsApp: false })).toBeUndefined();
});

it('fires on the chosen occurrence of a write, and never on its retry', () => {
  const fires = triggerOn({ index: 1, step: 2, method: 'POST', route: '/carts/*/items', occurrence: 1 });
  const write = { step: 2, method: 'POST', url: '/carts/7/items?from=list' };
  const others = [{ step: 1 }, { method: 'GET' }, { url: '/carts/7' }].map((change) => ({ ...write, ...change }));
  expect([...others, write, write, write].map(fires)).toEqual([false, false, false, false, true, false]);
});
