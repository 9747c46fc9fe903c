// A shop on PostgreSQL or MySQL. FLAW picks its mistake: `race`, `half_write`, `oversell`, or none.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const { DATABASE_URL, FLAW, PORT } = process.env;
const isPostgres = DATABASE_URL.startsWith('postgres');
const pool = isPostgres
  ? new (await import('pg')).default.Pool({ connectionString: DATABASE_URL })
  : (await import('mysql2/promise')).createPool({ uri: DATABASE_URL, allowPublicKeyRetrieval: true });

async function withSession(use) {
  const session = await (isPostgres ? pool.connect() : pool.getConnection());
  const run = async (sql, ...values) => {
    let place = 0;
    const result = await session.query(isPostgres ? sql.replaceAll('?', () => `$${++place}`) : sql, values);
    return isPostgres ? result.rows : result[0];
  };
  try {
    return await use(run);
  } finally {
    await run('ROLLBACK');
    session.release();
  }
}

await withSession(async (run) => {
  await run(`CREATE TABLE IF NOT EXISTS orders (
    id serial PRIMARY KEY, intent varchar(80) ${FLAW === 'race' ? '' : 'UNIQUE'}, placed timestamp DEFAULT now())`);
  await run('CREATE TABLE IF NOT EXISTS items (order_id int, sku text, price decimal(10, 2))');
  await run('CREATE TABLE IF NOT EXISTS stock (units int)');
  if ((await run('SELECT * FROM stock')).length === 0) await run('INSERT INTO stock VALUES (1)');
});

async function placeOrder(run, intent, { item }) {
  const find = async () => (await run('SELECT id FROM orders WHERE intent = ?', intent))[0];
  const known = await find();
  if (known) return known;
  if (FLAW !== 'half_write') await run('BEGIN');
  try {
    await run('INSERT INTO orders (intent) VALUES (?)', intent);
  } catch (error) {
    if (!['23505', 'ER_DUP_ENTRY'].includes(error.code)) throw error;
    await run('ROLLBACK');
    return find();
  }
  const order = await find();
  await run('INSERT INTO items VALUES (?, ?, 4.50)', order.id, item);
  await run('COMMIT');
  return order;
}

async function takeLastUnit(run) {
  await run('BEGIN');
  const [{ units }] = await run(`SELECT units FROM stock ${FLAW === 'oversell' ? '' : 'FOR UPDATE'}`);
  if (units < 1) return undefined;
  await run('UPDATE stock SET units = units - 1');
  await run('COMMIT');
  return { taken: true };
}

createServer(async (request, response) => {
  if (request.method !== 'POST') return response.end('ready');
  const body = await json(request);
  const act = request.url === '/last' ? takeLastUnit : placeOrder;
  const result = await withSession((run) => act(run, request.headers['idempotency-key'], body));
  response.writeHead(result ? 201 : 409, { 'Content-Type': 'application/json' }).end(JSON.stringify(result ?? {}));
}).listen(PORT, '127.0.0.1');
