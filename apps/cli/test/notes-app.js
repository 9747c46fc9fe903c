// A notes app with a sign-in, as pages and as an API. It saves a repeated request twice.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Sqlite from 'better-sqlite3';

const database = new Sqlite(process.argv[2]);
database.exec(`CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, body TEXT);
  CREATE TABLE IF NOT EXISTS tags (id INTEGER PRIMARY KEY, note INTEGER REFERENCES notes);
  CREATE TABLE IF NOT EXISTS sessions (token TEXT)`);
const insert = (sql, value) => Number(database.prepare(sql).run(value).lastInsertRowid);

const SIGN_IN =
  '<form method=post action=/login><input name=user><input type=password name=phrase><button>Go</button></form>';
const NEW_NOTE = `<form method=post action=/notes enctype=multipart/form-data><textarea id=field-83921 name=text></textarea>
  <select id=rank name=rank><option>low<option>high</select>
  <label><input type=checkbox name=pinned>Pinned</label>
  <input type=radio name=colour value=red checked><input type=radio name=colour value=blue>
  <label><input type=checkbox name=shared hidden>Shared</label>
  <input type=file name=photo><button><b>Save</b></button></form>`;

createServer(async (request, response) => {
  const { url, method, headers } = request;
  const body = await text(request);
  const page = (html) => response.writeHead(200, { 'Content-Type': 'text/html' }).end(html);
  const json = (value) => response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify(value));
  if (url === '/') return page(SIGN_IN);
  if (url.endsWith('/login') && body.includes('open-sesame-42')) {
    const token = randomUUID();
    insert('INSERT INTO sessions VALUES (?)', token);
    return url === '/login'
      ? response.writeHead(303, { Location: '/new', 'Set-Cookie': `sid=${token}` }).end()
      : json({ token });
  }
  const token = (headers.authorization ?? headers.cookie ?? '').slice(-36);
  if (!database.prepare('SELECT 1 FROM sessions WHERE token = ?').get(token)) return response.writeHead(401).end();
  if (method === 'GET') return page(NEW_NOTE);
  if (url.endsWith('/tags')) return json({ id: insert('INSERT INTO tags (note) VALUES (?)', url.split('/')[3]) });
  const form = url === '/notes' && (await new globalThis.Response(body, { headers }).formData());
  if (form && (await form.get('photo').text()) !== 'a cup') return response.writeHead(400).end('No photo');
  const id = insert('INSERT INTO notes (body) VALUES (?)', form ? form.get('text') : body);
  return url === '/notes' ? page(`<p>Note ${id} created<p>Saved`) : json({ id });
}).listen(process.env.PORT, '127.0.0.1');
