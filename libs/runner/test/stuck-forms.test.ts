import { expect, test } from 'vitest';
import { ALWAYS_ADDS, IDEMPOTENT, KNOWN, runFixture, verdicts } from './fixtures.js';

const CLOSES = 'form.hidden = true';
const CLEARS = "item.value = ''";

/** A form beside a list that refreshes by itself. */
function runBoard({ onSuccess = CLOSES, onLoss = '', onClick = '', saves = ALWAYS_ADDS, see = 'tea', ...rest }) {
  return runFixture({
    page: `<p id="list"></p><p id="out"></p><div id="form"><input id="item"><button id="add">Add</button></div><script>
      const key = crypto.randomUUID();
      const refresh = async () => {
        const items = await (await fetch('/orders')).json();
        list.textContent = items.length + ' open: ' + items.join();
        return items.length > 0;
      };
      add.onclick = () => {
        ${onClick};
        fetch('/orders', { method: 'POST', headers: { 'Idempotency-Key': key }, body: JSON.stringify({ item: item.value }) })
          .then((reply) => { if (reply.ok) { ${onSuccess}; refresh() } }, async () => { ${onLoss} });
      };
    </script>`,
    handler: `if (req.method === 'GET') return send(200, db.prepare('SELECT item FROM orders').pluck().all()); ${saves}`,
    journey: [{ goto: '/' }, { fill: { selector: '#item', value: 'tea' } }, { click: '#add' }, { see }],
    faults: 'after_commit',
    ...rest,
  });
}
const POLLS = 'setTimeout(refresh, 10_000)';
const found = ({ scenarios }) => scenarios[0].findings.map(({ kind }) => kind);

test.for([
  ['stays open', CLOSES, 'tea'],
  ['stays filled in', CLEARS, 'open:'],
])('a list that refreshes beside a form that %s is no confirmation', async ([, onSuccess, see]) => {
  expect(found(await runBoard({ onSuccess, see, onLoss: POLLS }))).toEqual(['repeated']);
});

test('a stuck form whose retry is recognised passes', async () => {
  expect(verdicts(await runBoard({ onLoss: POLLS, saves: IDEMPOTENT }))).toBe('PASS PASS');
});

test('a stuck form whose retry is refused has not ended on success', async () => {
  const saves = `${KNOWN} known ? send(422, {}) : send(201, add())`;
  expect(found(await runBoard({ onLoss: POLLS, saves }))).toEqual(['retry_failed']);
});

test.for([
  ['closes the form', { onLoss: `if (await refresh()) ${CLOSES}` }],
  [
    'says so',
    { onSuccess: `${CLEARS}; out.append('Saved')`, onLoss: `if (await refresh()) out.append('Saved')`, see: 'Saved' },
  ],
  ['never puts the form away', { onSuccess: '', onLoss: 'refresh()' }],
])('a page that reads its entry back and %s is not retried', async ([, options]) => {
  expect(verdicts(await runBoard(options))).toBe('PASS PASS');
});

test('an entry that shows and never arrived is a false success, though the form stands', async () => {
  const result = await runBoard({ onClick: 'list.append(item.value)', faults: 'before_delivery' });
  expect(found(result)).toEqual(['false_success']);
});
