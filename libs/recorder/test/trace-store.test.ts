import { expect, test } from 'vitest';
import { acceptBaseline, fromHar, toHar, toHarEntry, Transcriber } from '../src/recording.js';
import { newTraceId } from '../src/store/trace.js';
import { openStore } from './recorder.js';

let minute = 0;
const entry = (method, path, status, text = '{}', request = {}) => ({
  startedDateTime: new Date(Date.UTC(2026, 0, 1, 0, minute++)).toISOString(),
  time: 3,
  request: { method, url: `http://shop.test${path}`, ...request },
  response: { status, content: { mimeType: 'application/json', text } },
});

function storeWith(...entries) {
  const { store } = openStore();
  const load = (more) => new Transcriber(store).keep(fromHar(toHar(more)));
  return { store, load, traces: load(entries) };
}

test('filters combine, take text literally, and pages follow on', () => {
  const { store, traces } = storeWith(
    entry('GET', '/a_b', 200),
    entry('POST', '/axb', 500, '{"error":"100% Broken"}'),
    entry('GET', '/c', 404),
  );
  const paths = (filter) => store.traces.list(filter).traces.map(({ path }) => path);
  expect(paths({ status: 'errors' })).toEqual(['/c', '/axb']);
  expect(paths({ status: '2xx' })).toEqual(['/a_b']);
  expect(paths({ status: '404', method: 'get' })).toEqual(['/c']);
  expect(paths({ method: 'POST', drifted: true })).toEqual(['/axb']);
  expect(paths({ path: 'a_b' })).toEqual(['/a_b']);
  expect(paths({ text: '% broken' })).toEqual(['/axb']);
  const at = Date.parse(traces[1]!.at);
  expect(paths({ since: at, until: at })).toEqual(['/axb']);
  const first = store.traces.list({}, 2);
  expect(store.traces.list({ before: first.next }, 2)).toMatchObject({
    total: 3,
    traces: [{ path: '/a_b' }],
    next: undefined,
  });
  expect(() => paths({ status: 'bad' })).toThrow(/5xx/);
});

test('the oldest traces make way when the store is full, and are counted', () => {
  const { store, load } = storeWith();
  store.set('max_store_mb', '1');
  const all = load(Array.from({ length: 200 }, () => entry('GET', '/', 200, `"${'x '.repeat(5000)}"`)));
  expect(store.usedBytes()).toBeLessThanOrEqual(2 ** 20);
  expect(store.traces.count() + store.counters().evicted).toBe(200);
  expect(store.traces.list().traces[0]!.id).toBe(all.at(-1)!.id);
});

test('a HAR file is masked on import, and its export imports alike, binary bodies included', () => {
  const form = { mimeType: 'application/x-www-form-urlencoded', params: [{ name: 'password', value: 'open-sesame' }] };
  const { traces, load } = storeWith(
    entry('POST', '/in?token=abcdefgh1', 200, '{}', { postData: form, headers: [{ name: ':path', value: '/in' }] }),
    entry('PUT', '/file', 200, '{}', { postData: { text: '/9j/AA==', _encoding: 'base64' } }),
    { ...entry('GET', '/down', 502), _outcome: 'upstream_failed' },
  );
  const exported = traces.map(toHarEntry);
  expect(JSON.stringify(exported)).not.toMatch(/open-sesame|abcdefgh1|:path/);
  const essence = ({ path, outcome, request: { headers, body } }) => [path, outcome, headers, body.text, body.encoding];
  expect(load(exported).map(essence)).toEqual(traces.map(essence));
  expect(traces[1]!.request.body).toMatchObject({ text: '/9j/AA==', encoding: 'base64' });
  expect(traces[2]!.outcome).toBe('upstream_failed');
  expect(() => fromHar({})).toThrow(/not a HAR/);
  expect(() => fromHar(toHar([{}]))).toThrow(/Entry 1/);
});

test('upstreams have their own contracts, and accepting settles only the chosen route', () => {
  const { store, load } = storeWith(entry('GET', '/a', 200, '{"n":1}'), entry('GET', '/b', 200, '{"n":1}'));
  acceptBaseline(store);
  const changed = (path) => entry('GET', path, 200, '{"n":"1"}');
  const elsewhere = () => entry('GET', '', 200, '{"n":"1"}', { url: 'http://other.test/a' });
  expect(load([changed('/a'), changed('/b'), elsewhere()]).map(({ drifted }) => drifted)).toEqual([true, true, false]);
  expect(acceptBaseline(store, { upstream: 'http://shop.test', route: 'get /a' })).toEqual({ routes: 1, traces: 1 });
  expect(load([changed('/a'), changed('/b')]).map(({ drifted }) => drifted)).toEqual([false, true]);
});

test('a bad setting is refused, with what it takes', () => {
  const { store } = openStore();
  expect(() => store.set('max_body_chars', '12')).toThrow(/from 256/);
  expect(() => store.set('constructor', '1')).toThrow(/not a setting/);
});

test('a row of a list holds no header or body', () => {
  const { store } = storeWith(entry('GET', '/', 200, `"${'x '.repeat(5000)}"`));
  expect(JSON.stringify(store.traces.list()).length).toBeLessThan(400);
});

test('ids made in a rush are all different, and sort by age', () => {
  const ids = Array.from({ length: 200_000 }, () => newTraceId());
  expect(ids.every((id, index) => index === 0 || id > ids[index - 1]!)).toBe(true);
});

test('slow replies that overlap are one stall, and those that follow one another are drift', () => {
  const quick = Array.from({ length: 5 }, () => entry('GET', '/', 200));
  const { load } = storeWith(...quick);
  const drifts = (entries) => load(entries.map((one) => ({ ...one, time: 5000 }))).some(({ drifted }) => drifted);
  expect(drifts(Array(30).fill(entry('GET', '/', 200)))).toBe(false);
  expect(drifts(quick.map(() => entry('GET', '/', 200)))).toBe(true);
});
