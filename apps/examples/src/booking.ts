import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { openDatabase } from './database.js';
import { oncePerKey } from './receipts.js';
import { escapeHtml, page, serve, type Reply } from './serve.js';

const PASSWORD = 'open-sesame';

const database = openDatabase(`
  CREATE TABLE IF NOT EXISTS sessions (token TEXT PRIMARY KEY, guest TEXT, csrf TEXT);
  CREATE TABLE IF NOT EXISTS bookings (id INTEGER PRIMARY KEY, guest TEXT, room TEXT, purpose TEXT)`);
const once = oncePerKey(database);

interface Visitor {
  guest: string;
  csrf: string;
}

function visitorOf({ headers }: IncomingMessage): Visitor | undefined {
  const token = /session=([\w-]+)/.exec(headers.cookie ?? '')?.[1] ?? '';
  return database.prepare<[string], Visitor>('SELECT guest, csrf FROM sessions WHERE token = ?').get(token);
}

const seeOther = (Location: string, headers = {}): Reply => ({
  status: 303,
  headers: { Location, ...headers },
  html: '',
});

const SIGN_IN = `<form method="post" action="/login">
  <p><label>Name <input name="guest"></label> <label>Password <input name="password" type="password"></label></p>
  <button>Sign in</button></form>`;

const bookingForm = ({ csrf }: Visitor): string => `<form method="post" action="/bookings">
  <input type="hidden" name="csrf" value="${csrf}"><input type="hidden" name="key" value="${randomUUID()}">
  <p><label>Room <select name="room"><option>Garden</option><option>Library</option></select></label></p>
  <p><label>Purpose <input name="purpose"></label></p>
  <button id="book">Book</button></form>`;

serve({
  'GET /login': () => ({ html: page('Sign in', SIGN_IN) }),
  'POST /login': (_, body) => {
    const form = new URLSearchParams(body);
    if (form.get('password') !== PASSWORD) return { status: 401, html: page('Wrong password', SIGN_IN) };
    const token = randomUUID();
    database.prepare('INSERT INTO sessions VALUES (?, ?, ?)').run(token, form.get('guest'), randomUUID());
    return seeOther('/', { 'Set-Cookie': `session=${token}; HttpOnly; SameSite=Lax; Path=/` });
  },
  'GET /': (request) => {
    const visitor = visitorOf(request);
    return visitor ? { html: page('Book a room', bookingForm(visitor)) } : seeOther('/login');
  },
  'POST /bookings': (request, body) => {
    const visitor = visitorOf(request);
    const form = new URLSearchParams(body);
    if (!visitor || form.get('csrf') !== visitor.csrf) return { status: 403, html: page('Forbidden', '') };
    const insert = database.prepare('INSERT INTO bookings (guest, room, purpose) VALUES (?, ?, ?)');
    const id = once(form.get('key') ?? randomUUID(), () =>
      Number(insert.run(visitor.guest, form.get('room'), form.get('purpose')).lastInsertRowid),
    );
    return seeOther(`/booking?id=${id}`);
  },
  'GET /booking': (_, __, { searchParams }) => {
    const id = Number(searchParams.get('id'));
    const room = database.prepare<[number], string>('SELECT room FROM bookings WHERE id = ?').pluck().get(id);
    if (room === undefined) return { status: 404, html: page('No such booking', '') };
    return { html: page('Booking confirmed', `<p>Booking ${id}: the ${escapeHtml(room)} room.</p>`) };
  },
});
