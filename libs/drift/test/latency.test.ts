import { describe, expect, test } from 'vitest';
import { Contract, isDrift } from '../src/index.js';

/** A client with a clock of its own. Each call gives the severity of its finding, or `-`. */
function service(baseline = 31) {
  let contract = new Contract();
  let now = 1_000_000;
  const observe = (path, latencyMs, more = {}) =>
    contract.observe({ method: 'GET', path, status: 200, latencyMs, at: now, ...more }, { latencyLimitMs: 400 });
  const mark = ([found]) => (!found ? '-' : isDrift(found) ? 'D' : 'n');
  const client = {
    /** One after another. `path` may depend on the turn. */
    calls: (count, latencyMs, path: (turn) => string = () => '/repos/1', more = {}) =>
      Array.from({ length: count }, (_, turn) => {
        const found = observe(path(turn), latencyMs, more);
        now += latencyMs;
        return mark(found);
      }).join(''),
    /** All sent during one stall, and answered at its end. */
    stall(count, ms) {
      const marks = Array.from({ length: count }, (_, turn) =>
        mark(observe('/repos/1', ms - turn, { at: now + turn })),
      );
      now += ms;
      return marks.join('');
    },
    accept: () => contract.accept(),
    reload: () => (contract = new Contract(contract.save())),
  };
  client.calls(baseline, 10);
  return client;
}

test('a route that stays slow is drift, across a restart, until it recovers', () => {
  const { calls, reload } = service();
  expect(calls(3, 800)).toBe('nnn');
  reload();
  expect(calls(4, 800)).toBe('nDDD');
  expect(calls(3, 10) + calls(1, 800)).toBe('---n');
});

test('a slowdown under the limit is drift too, once it has lasted', () => {
  expect(service().calls(12, 300)).toBe('nnnnnnnnnDDD');
});

test('a slowdown early in learning does not become the baseline', () => {
  expect(service(5).calls(60, 800)).toMatch(/^n{4}D+$/);
});

test('a slowdown shows under concurrent traffic, and through a few quick replies', () => {
  const { stall, calls } = service();
  const marks = Array.from({ length: 6 }, () => stall(16, 800) + calls(1, 10));
  expect(marks.map((round) => round[0]).join('')).toBe('nnnnDD');
});

test('a slowdown shows when no call repeats', () => {
  expect(service().calls(22, 800, (turn) => `/repos/${100 + turn}`)).toMatch(/^n{19}DDD$/);
});

test('slow moments are notes, however many there are', () => {
  const { calls } = service();
  for (let turn = 0; turn < 50; turn++) expect(calls(3, 2000) + calls(2, 10)).toBe('nnn--');
});

test('one stall is a note, however many requests it catches', () => {
  const { stall, calls } = service();
  for (let turn = 0; turn < 10; turn++) expect(stall(200, 5000) + calls(30, 10)).not.toContain('D');
});

test('a costly argument or a large body is a note, however often it is sent', () => {
  expect(service().calls(100, 900, () => '/repos/1?recursive=1')).not.toContain('D');
  expect(service().calls(100, 900, undefined, { requestSize: 5_000_000 })).not.toContain('D');
});

test('a route whose cost was seen to vary may have a long run of costly calls', () => {
  const { calls } = service(5);
  for (let turn = 0; turn < 6; turn++) expect(calls(1, 900, () => `/repos/${10 + turn}`) + calls(2, 10)).toBe('n--');
  expect(calls(100, 900, (turn) => `/repos/${100 + turn}`)).not.toContain('D');
  expect(calls(5, 900)).toBe('nnnnD');
});

test('a route that was always slow, and slow refusals, are notes', () => {
  expect(service(0).calls(50, 900)).toMatch(/^n+$/);
  expect(service().calls(50, 900, undefined, { status: 404 })).toMatch(/^n+$/);
});

test('an accepted slowdown is the new baseline', () => {
  const { calls, accept } = service();
  calls(5, 800);
  accept();
  expect(calls(40, 800)).not.toContain('D');
  expect(calls(5, 4000)).toBe('nnnnD');
});

describe('beside other routes', () => {
  /** Three routes that take 50 ms, and then these times. Gives the ones that drift. */
  function drifting(...times) {
    const { calls } = service(0);
    const round = (each) => ['a', 'b', 'c'].filter((name, at) => calls(1, each[at], () => `/${name}`) === 'D');
    for (let turn = 0; turn < 10; turn++) round([50, 50, 50]);
    return [...new Set(Array.from({ length: 50 }, () => round(times)).flat())];
  }

  test('a busy machine, which slows them all, is no drift', () => expect(drifting(500, 900, 400)).toEqual([]));
  test('two slow routes do not excuse each other', () => expect(drifting(900, 900, 50)).toEqual(['a', 'b']));
  test('a route that is far slower than the rest drifts on a busy machine', () =>
    expect(drifting(250, 3000, 250)).toEqual(['b']));
  test('a service that is slower than load explains drifts everywhere', () =>
    expect(drifting(2500, 2500, 2500)).toEqual(['a', 'b', 'c']));
});
