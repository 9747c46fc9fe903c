import { expect, test } from 'vitest';
import { ALWAYS_ADDS, kinds, runFixture } from './fixtures.js';

const journey = [{ goto: '/' }, { click: '#buy' }, { see: 'Saved' }];
const page = (script) => `<button id="buy">Buy</button><p id="out"></p><script>
  const post = (query) => fetch('/index.php' + query, { method: 'POST', body: '{"item":"tea"}' });
  const say = (text) => () => (out.textContent = text);
  buy.onclick = () => { ${script} }
</script>`;
const handler = `if (/log|ping/.test(req.url)) send(200, {}); else ${ALWAYS_ADDS}`;

test.for([
  ['a usual name', `post('?do=save').then(say('Saved'), () => post('?do=log').then(say('Failed')))`],
  ['no query of its own', `post('').then(say('Saved'), () => post('?action=log').then(say('Failed')))`],
  ['a bare name', `post('?/save').then(say('Saved'), () => post('?/log').then(say('Failed')))`],
  ['a name of its own', `post('?x=save').then(say('Saved'), say('Failed')).then(() => post('?x=ping'))`],
])('another write to the same path is not taken for the retry of one with %s', async ([, script]) => {
  const result = await runFixture({
    page: page(script),
    handler,
    journey,
    faults: ['before_delivery', 'after_commit'],
  });
  expect([kinds(result, 'before_delivery'), kinds(result, 'after_commit')]).toEqual([[], ['repeated']]);
});

test('a retry that says so in its query is still the retry', async () => {
  const script = `post('?do=save&retry=no').catch(() => post('?do=save&retry=yes&why=lost')).then(say('Saved'))`;
  const result = await runFixture({ page: page(script), handler, journey, faults: 'before_delivery' });
  expect(result.verdict).toBe('PASS');
});

test('a label shows what routes, and no id, token or secret', async () => {
  const paths = [
    '/?controller=Task&action=save&id=7&token=open-sesame&nonce={intent}&lang=en',
    '/?controller=Note&action=save&id=8&token=other-words&nonce={intent}&lang=en',
    '/index.php?r=tasks/1042/close',
  ];
  const { scenarios } = await runFixture({
    handler,
    journey: paths.map((path) => ({ request: { path, json: { item: 'tea' } } })),
    faults: 'before_delivery',
  });
  expect(scenarios.map(({ write, verdict }) => `${verdict} ${write.label}`)).toEqual([
    'PASS POST /?controller=Task&action=save',
    'PASS POST /?controller=Note&action=save',
    'PASS POST /index.php?r=tasks/*/close',
  ]);
});
