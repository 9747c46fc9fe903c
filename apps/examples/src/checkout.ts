import { openDatabase } from './database.js';
import { oncePerKey } from './receipts.js';
import { page, serve } from './serve.js';

const PRICE_CENTS = 500;

const database = openDatabase(`
  CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, item TEXT, note TEXT, created_at TEXT DEFAULT CURRENT_TIMESTAMP);
  CREATE TABLE IF NOT EXISTS wallet (id INTEGER PRIMARY KEY, cents INTEGER NOT NULL);
  INSERT OR IGNORE INTO wallet VALUES (1, 10000)`);
const once = oncePerKey(database);

const SHOP = `
<p>Green tea, $5.00</p>
<p><label>Gift note <input id="note"></label> <button id="buy">Buy</button></p>
<p id="result" role="status"></p>
<script>
  let key = crypto.randomUUID();
  buy.onclick = async () => {
    try {
      const reply = await fetch('/orders', {
        method: 'POST',
        headers: { 'Content-Type': 'application/json', 'Idempotency-Key': key },
        body: JSON.stringify({ item: 'tea', note: note.value }),
      });
      if (!reply.ok) throw new Error(reply.statusText);
      result.textContent = 'Order confirmed: #' + (await reply.json()).id;
      key = crypto.randomUUID();
    } catch {
      result.textContent = 'Something went wrong. Please try again.';
    }
  };
</script>`;

serve({
  'GET /': () => ({ html: page('Tea shop', SHOP) }),
  'POST /orders': ({ headers: { 'idempotency-key': key } }, body) => {
    if (typeof key !== 'string') return { status: 400, json: { error: 'Idempotency-Key is required' } };
    const { item, note = '' } = JSON.parse(body) as { item: string; note?: string };
    const id = once(key, () => {
      database.prepare('UPDATE wallet SET cents = cents - ?').run(PRICE_CENTS);
      return Number(database.prepare('INSERT INTO orders (item, note) VALUES (?, ?)').run(item, note).lastInsertRowid);
    });
    return { status: 201, json: { id } };
  },
});
