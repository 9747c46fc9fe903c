import { expect, test } from 'vitest';
import { BUY, IDEMPOTENT, runFixture } from './fixtures.js';

const schema = `
  CREATE TABLE IF NOT EXISTS task (id PRIMARY KEY, title, priority, is_open, balance, deleted_at);
  INSERT OR IGNORE INTO task VALUES (1, 'Old', 3, 1, 0, NULL);
  CREATE TABLE IF NOT EXISTS activities (what);
  CREATE TABLE IF NOT EXISTS config (name PRIMARY KEY, value);`;
const post = (json) => [{ request: { path: '/task', json } }];
const controlOf = async (handler, json, more = {}) =>
  (await runFixture({ schema, handler: `${handler}; send(200, {})`, journey: post(json), faults: [], ...more }))
    .control;
const RENAME = "run('UPDATE task SET title = ?', body.title)";
const CONFIGURE = `run("REPLACE INTO config VALUES ('site-name', ?), ('changes', 1)", body.sn)`;
const logged = (sql) => `run("${sql}").changes && run("INSERT INTO activities VALUES ('done')")`;
const onlyOnce = (work) => `if (!memory.size) ${work}; memory.set('seen', 1)`;

test.for([
  ['an edit of text', RENAME, { title: 'New' }],
  ['an edit of a number', "run('UPDATE task SET priority = ?', body.to)", { to: 5 }],
  ['closing, with a line of history', logged('UPDATE task SET is_open = 0 WHERE is_open'), {}],
  ['a soft delete', logged("UPDATE task SET deleted_at = datetime('now') WHERE deleted_at IS NULL"), {}],
  [
    'a record under a name that the user chose',
    "run('INSERT OR REPLACE INTO task (id, title) VALUES (?, ?)', body.id, body.title)",
    { id: 'shopping', title: 'Tea' },
  ],
  ['a setting that had no row yet', CONFIGURE, { sn: 'Tea shop' }],
  ['a removal', "run('DELETE FROM task')", {}],
])('%s by POST has nothing to do the second time', async ([, handler, json]) => {
  expect(await controlOf(handler, json)).toMatchObject({
    verdict: 'PASS',
    notes: [expect.stringContaining('nothing left to change')],
  });
});

test('an edit to text that names the intent is seen to save again', async () => {
  expect(await controlOf(RENAME, { title: 'New {intent}' })).toMatchObject({ verdict: 'PASS', notes: [] });
});

test.for([
  ['a deposit into an empty account', onlyOnce("run('UPDATE task SET balance = balance + ?', body.n)"), { n: 50 }],
  ['an appended text', onlyOnce("run('UPDATE task SET title = title || ?', body.more)"), { more: ' and new' }],
  ['an edit with other text', onlyOnce(RENAME), { title: 'New {intent}' }],
  ['a setting with other text', onlyOnce(CONFIGURE), { sn: 'Shop {intent}' }],
  ['a row beside a setting', onlyOnce(`{ ${CONFIGURE}; add() }`), { sn: 'Tea shop', item: 'tea' }],
  ['a row beside an edit', onlyOnce(`{ ${RENAME}; add() }`), { title: 'New', item: 'tea' }],
  ['an edit that the case says must save again', RENAME, { title: 'New' }, { repeat: 'again' }],
])('%s may not be swallowed', async ([, handler, json, more]) => {
  expect((await controlOf(handler, json, more)).findings).toMatchObject([{ kind: 'intent_swallowed' }]);
});

test('a journey that signs in is signed out for its second action', async () => {
  const { control } = await runFixture({
    handler: `
      if (req.method === 'POST' && req.url === '/login') return send(303, '', { 'Set-Cookie': 'sid=1', Location: '/shop' });
      if (req.url === '/shop') return send(200, req.headers.cookie
        ? '<form method="post" action="/orders"><input name="item" value="tea"><button id="buy">Buy</button></form>'
        : '<form method="post" action="/login"><input name="password" type="password"><button>Go</button></form>');
      if (req.method === 'GET') return send(404, '');
      ${onlyOnce('add()')}; send(200, 'Saved')`,
    journey: [
      { goto: '/shop' },
      { fill: { selector: '[name=password]', value: 'open-sesame' } },
      { click: 'button' },
      { click: '#buy' },
    ],
    faults: [],
  });
  expect(control.findings).toMatchObject([{ kind: 'intent_swallowed' }]);
});

test("a sign-in's remember-me row and time stamp are no part of the action", async () => {
  const { scenarios } = await runFixture({
    schema: `${schema} CREATE TABLE IF NOT EXISTS remember_me (token); CREATE TABLE IF NOT EXISTS users AS SELECT NULL AS last_login;`,
    handler: `if (!body.password) { ${IDEMPOTENT}; return }
      run('INSERT INTO remember_me VALUES (hex(randomblob(8)))'); run('UPDATE users SET last_login = ?', Date.now()); send(200, {})`,
    journey: [{ request: { path: '/check', form: { password: 'open-sesame' } } }, BUY],
    faults: 'after_commit',
  });
  expect(scenarios).toMatchObject([{ write: { label: 'POST /orders' }, verdict: 'PASS', notes: [] }]);
});

test('a second action whose commit trails its reply is not swallowed', async () => {
  const handler = "memory.size ? setTimeout(add, 100) : add(); memory.set('seen', 1)";
  expect(await controlOf(handler, { item: 'tea' })).toMatchObject({ verdict: 'PASS', notes: [] });
});
