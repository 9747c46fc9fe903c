import { expect, it } from 'vitest';
import { describePoint, FAULTS, isChosen, scenariosOf, triggerOn } from '../src/index.js';

const named = (name) => FAULTS.find((fault) => fault.name === name);
const chosen = (choices?) => FAULTS.filter((fault) => isChosen(fault, choices)).map(({ name }) => name);

it('plays nine faults unasked, and the others on request', () => {
  expect(chosen()).toHaveLength(9);
  expect(chosen(['default', 'key_reuse'])).toEqual([...chosen(), 'key_reuse']);
  expect(chosen(['all'])).toHaveLength(FAULTS.length);
});

it('restarts only an app that Onceover started', () => {
  expect(scenariosOf(named('restart_after_commit'), { ownsApp: false })).toEqual([
    { notApplicable: expect.stringMatching(/app\.start/) },
  ]);
  expect(scenariosOf(named('after_commit'), { ownsApp: false })).toEqual([{}]);
});

it('crashes at each table, and on both sides of each sink call', () => {
  const scenarios = scenariosOf(named('crash_mid_write'), {
    ownsApp: true,
    tables: ['orders'],
    sinkCalls: ['sink:mail'],
  });
  expect(scenarios.map(({ point }) => describePoint(point))).toEqual([
    'orders',
    'sink:mail-1-untaken',
    'sink:mail-1-taken',
  ]);
});

it('fires on the chosen occurrence of a write, and never on its retry', () => {
  const fires = triggerOn({ index: 1, step: 2, method: 'POST', route: '/carts/*/items', occurrence: 1 });
  const write = { step: 2, method: 'POST', url: '/carts/7/items?from=list' };
  const others = [{ step: 1 }, { method: 'GET' }, { url: '/carts/7' }].map((change) => ({ ...write, ...change }));
  expect([...others, write, write, write].map(fires)).toEqual([false, false, false, false, true, false]);
});
