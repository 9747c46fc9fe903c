// An app whose schema, page and routes are given in the environment, so that each test states only what is particular.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Database from 'better-sqlite3';

const { DB, PORT, SCHEMA, PAGE, HANDLER } = process.env;
const db = new Database(DB);
db.pragma('journal_mode = WAL');
db.exec(SCHEMA);
const memory = new Map();
const AsyncFunction = (async () => {}).constructor;
const handler = new AsyncFunction('{ req, res, body, key, db, memory, run, get, add, send, sleep }', HANDLER);

createServer(async (req, res) => {
  const send = (status, value, headers = {}) => {
    const isPage = typeof value === 'string';
    res.writeHead(status, { 'Content-Type': isPage ? 'text/html' : 'application/json', ...headers });
    res.end(isPage ? value : JSON.stringify(value));
  };
  if (req.method === 'GET' && req.url === '/') return send(200, PAGE ?? '');
  const raw = await text(req);
  const body = raw.startsWith('{') ? JSON.parse(raw) : Object.fromEntries(new globalThis.URLSearchParams(raw));
  const key = req.headers['idempotency-key'];
  const run = (sql, ...values) => db.prepare(sql).run(...values);
  const get = (sql, ...values) => db.prepare(sql).get(...values);
  const add = () => ({ id: run('INSERT INTO orders (key, item) VALUES (?, ?)', key, body.item).lastInsertRowid });
  const sleep = (ms) => new Promise((resolve) => globalThis.setTimeout(resolve, ms));
  await handler({ req, res, body, key, db, memory, run, get, add, send, sleep }).catch((error) => {
    console.error(error.message);
    send(500, { error: 'internal' });
  });
}).listen(PORT, '127.0.0.1');
