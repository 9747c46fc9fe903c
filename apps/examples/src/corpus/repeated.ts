// Defects that do the work more than once.
import { randomUUID } from 'node:crypto';
import { escapeHtml, page, type Reply } from '../serve.js';
import { recall, remember, type Intent } from './intent.js';
import { sendMail, sendWebhook, type Send } from './messages.js';
import { notesPage } from './notes-page.js';
import { addNote, addNoteOnce, notesApi, textOf, type SavedNote, type Twins } from './notes.js';
import { deliverOutbox, notesWithOutbox } from './outbox.js';
import { asyncTransaction, createTable, get, run, transaction } from './store.js';

const announcing =
  (send: Send): Twins =>
  (broken) => {
    void deliverOutbox((id, text) => send(broken ? randomUUID() : id, text));
    return notesWithOutbox();
  };

export const REPEATED: Record<string, Twins> = {
  'no-identity': (broken) => (broken ? { 'POST /notes': (_, body) => addNote({ text: textOf(body) }) } : notesApi()),

  'double-submit': (broken) => ({ ...notesApi(), ...notesPage({ staysLive: true, keyPerClick: broken }) }),

  'key-per-attempt': (broken) => ({ ...notesApi(), ...notesPage({ keyPerAttempt: broken }) }),

  'key-lost-on-reload': (broken) => ({ ...notesApi(), ...notesPage({ keyInMemory: broken }) }),

  // A plain form, with no retry code at all.
  'transport-resend': (broken) => ({
    'GET /': () => {
      const key = broken ? '' : `<input type="hidden" name="key" value="${randomUUID()}">`;
      const fields = '<label>Note <input id="text" name="text"></label> <button id="save">Save</button>';
      return { html: page('Notes', `<form method="post" action="/notes">${key}${fields}</form>`) };
    },
    'POST /notes': (_, body) => {
      const form = Object.fromEntries(new URLSearchParams(body)) as unknown as Intent;
      const reply = broken ? addNote(form) : addNoteOnce(form);
      if (reply.status !== 201) return reply;
      return { status: 303, headers: { Location: `/note?id=${(reply as SavedNote).json.id}` }, html: '' };
    },
    'GET /note': (_, __, { searchParams }) => {
      const note = get<{ text: string }>('SELECT text FROM notes WHERE id = ?', searchParams.get('id'));
      if (!note) return { status: 404, html: page('No such note', '') };
      return { html: page('Note saved', `<p>${escapeHtml(note.text)}</p>`) };
    },
  }),

  'receipts-in-memory': (broken) => {
    const receipts = new Map<string, Reply>();
    const save = (intent: Intent): Reply => {
      if (!receipts.has(intent.key)) receipts.set(intent.key, addNote(intent));
      return receipts.get(intent.key)!;
    };
    return notesApi(broken ? save : addNoteOnce);
  },

  'check-then-insert': (broken) =>
    notesApi((intent) =>
      broken
        ? (recall(intent) ?? asyncTransaction(() => remember(intent, addNote(intent))))
        : asyncTransaction(() => addNoteOnce(intent)),
    ),

  'separate-receipt': (broken) =>
    notesApi((intent) => (broken ? (recall(intent) ?? remember(intent, addNote(intent))) : addNoteOnce(intent))),

  'relative-update': (broken) => {
    createTable('wallet (id INTEGER PRIMARY KEY, cents INTEGER)');
    createTable('ledger (event_id TEXT PRIMARY KEY, cents INTEGER)');
    run('INSERT OR IGNORE INTO wallet VALUES (1, 1000)');
    return {
      'POST /payments': (_, body) => {
        const { event_id, cents } = JSON.parse(body) as { event_id: string; cents: number };
        transaction(() => {
          const isNew = broken || run('INSERT OR IGNORE INTO ledger VALUES (?, ?)', event_id, cents).changes > 0;
          if (isNew) run('UPDATE wallet SET cents = cents + ?', cents);
        });
        return { json: { received: true } };
      },
    };
  },

  toggle: (broken) => {
    createTable('projects (id INTEGER PRIMARY KEY, starred INTEGER)');
    run('INSERT OR IGNORE INTO projects VALUES (1, 0)');
    return {
      [broken ? 'POST /star' : 'PUT /star']: (_, body) => {
        if (broken) run('UPDATE projects SET starred = NOT starred');
        else run('UPDATE projects SET starred = ?', Number((JSON.parse(body) as { starred: boolean }).starred));
        return { json: get('SELECT * FROM projects') };
      },
    };
  },

  'webhook-twice': announcing(sendWebhook),

  'mail-twice': announcing(sendMail),
};
