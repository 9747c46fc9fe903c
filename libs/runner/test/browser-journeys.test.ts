import { expect, test } from 'vitest';
import { ALWAYS_ADDS, IDEMPOTENT, kinds, runFixture, verdicts } from './fixtures.js';

const ALL_PASS = 'PASS PASS PASS PASS';
const journey = [{ goto: '/' }, { fill: { selector: '#item', value: 'tea' } }, { click: '#buy' }, { see: 'Saved' }];

const shop = (
  script,
) => `<input id="item"><button id="buy">Buy</button><button id="again" hidden>Try again</button><p id="out"></p>
  <script>
    const pageKey = crypto.randomUUID();
    const post = (key = pageKey, value = item.value) =>
      fetch('/orders', { method: 'POST', headers: { 'Idempotency-Key': key }, body: JSON.stringify({ item: value }) });
    const say = (text) => () => (out.textContent = text);
    ${script}
  </script>`;

const run = (script, rest = {}) => runFixture({ page: shop(script), journey, ...rest });

test('a page that retries by itself after a back-off is not clicked again', async () => {
  const result = await run(`buy.onclick = () => {
    const key = crypto.randomUUID();
    const attempt = () => post(key).then(say('Saved'), () => setTimeout(attempt, 4000));
    attempt();
  }`);
  expect(verdicts(result)).toBe(ALL_PASS);
});

test('a key made for each click is no key', async () => {
  const { scenarios } = await run(`buy.onclick = () => post(crypto.randomUUID()).then(say('Saved'), say('Failed'))`);
  expect(scenarios[1].findings).toMatchObject([{ kind: 'repeated', defect: 'key_changes_on_retry' }]);
});

test.for([
  ['a see: step', journey],
  ['no step after the click', journey.slice(0, 3)],
])('a confirmation of something unsaved is a finding, with %s', async ([, steps]) => {
  const result = await run(`buy.onclick = () => post().catch(() => {}).then(say('Saved'))`, { journey: steps });
  expect(verdicts(result)).toBe('FAIL PASS PASS PASS');
  expect(kinds(result, 'before_delivery')).toEqual(['false_success']);
});

test('a user types again into a form that was cleared', async () => {
  expect(verdicts(await run(`buy.onclick = () => { post().then(say('Saved'), say('Failed')); item.value = '' }`))).toBe(
    ALL_PASS,
  );
});

test('a hidden control needs retry: steps, and the result says which', async () => {
  const script = `buy.onclick = again.onclick = () => post().then(say('Saved'), () => { buy.hidden = true; again.hidden = false })`;
  const { verdict, scenarios } = await run(script);
  expect([verdict, scenarios[0].reason]).toEqual(['INVALID', expect.stringContaining('retry: [{ click: "#again" }]')]);
  expect(verdicts(await run(script, { retry: [{ click: '#again' }] }))).toBe(ALL_PASS);
});

test('a page that reads its record back needs no retry', async () => {
  const result = await run(
    `buy.onclick = () => post().then(say('Saved'), async () => say((await fetch('/find?item=' + item.value)).ok ? 'Saved' : 'Failed')())`,
    {
      handler: `if (req.method === 'GET') { const row = get('SELECT id FROM orders'); send(row ? 200 : 404, row ?? {}) } else ${ALWAYS_ADDS}`,
      expect: {
        read_back: { path: '/find', field: 'item', parameter: 'item' },
        rows: { table: 'orders', from_reply: { id: 'id' } },
      },
    },
  );
  expect(verdicts(result)).toBe(ALL_PASS);
});

test('every action and wait', async () => {
  const result = await runFixture({
    handler: IDEMPOTENT,
    page: `<input id="item"><input type="checkbox" id="a"><input type="checkbox" id="b" checked>
      <select id="size"><option value="s">Small</option><option value="l">Large</option></select><ul id="list"></ul>
      <script>
        const key = crypto.randomUUID();
        item.onkeydown = async (event) => {
          if (event.key !== 'Enter' || !confirm('Sure?')) return;
          const order = [item.value, a.checked, b.checked, size.value].join();
          await fetch('/orders', { method: 'POST', headers: { 'Idempotency-Key': key }, body: JSON.stringify({ item: order }) });
          list.innerHTML = '<li>' + order + '</li>';
          item.value = '';
          location.hash = 'done';
        };
      </script>`,
    faults: 'after_commit',
    journey: [
      { goto: '/' },
      { reload: true },
      { wait_for_load: 'load' },
      { check: '#a' },
      { uncheck: '#b' },
      { select: { selector: '#size', value: 'Large' } },
      { fill: { selector: '#item', value: 'tea' } },
      { press: { selector: '#item', key: 'Enter' } },
      { wait_for: 'li' },
      { wait_for_count: { selector: 'li', text: 'tea,true,false,l', min: 1, max: 1 } },
      { wait_for_value: { selector: '#item', equals: '' } },
      { wait_for_url: '**/#{done,finished}' },
      { wait_for_any: [{ see: 'never' }, { wait_for: 'ul' }] },
      { pause: '1ms' },
      { read: { selector: 'li', as: 'order' } },
      { screenshot: 'list' },
    ],
  });
  expect(verdicts(result)).toBe('PASS PASS');
  expect(result.scenarios[0].readings).toEqual({ order: 'tea,true,false,l' });
  expect(result.scenarios[0].screenshots.map(({ name }) => name)).toEqual(['fault', 'list', 'end']);
});

test.for(['<button>Save</button>', '<input type="submit" value="Save">'])(
  'a click by text takes %s, and not a sentence about it',
  async (control) => {
    const { effect } = await runFixture({
      handler: "add(); send(200, 'Done')",
      page: `<p>Type, and press Save.</p><form method="post" action="/orders">${control}</form>`,
      journey: [{ goto: '/' }, { click: 'text=Save' }, { see: 'Done' }],
      faults: [],
    });
    expect(effect).toEqual(['adds 1 row in `orders`']);
  },
);

test('a 502 page is resubmitted though the form sent a beacon as it was left', async () => {
  const { scenarios } = await runFixture({
    handler: "req.url === '/orders' && add(); send(200, 'Done')",
    page: `<form method="post" action="/orders"><button>Save</button></form>
      <script>onpagehide = () => navigator.sendBeacon('/draft')</script>`,
    journey: [{ goto: '/' }, { click: 'button' }, { see: 'Done' }],
    faults: 'gateway_error',
  });
  expect(scenarios).toMatchObject([{ verdict: 'FAIL', findings: [{ kind: 'repeated' }] }]);
});
