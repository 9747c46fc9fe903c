// Correct apps in which a retry leaves traces, or two runs differ.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { once } from './intent.js';
import { notesPage } from './notes-page.js';
import { addNoteOnce, keyed, notesApi, type Routes } from './notes.js';
import { notesWithOutbox } from './outbox.js';
import { asyncTransaction, createTable, database, get, run, transaction } from './store.js';
import { IN_PROGRESS } from './stuck.js';

const SLOW_WORK_MS = 100;

export const TEMPTING: Record<string, () => Routes> = {
  'request-log': () => {
    createTable('request_log (id INTEGER PRIMARY KEY, method TEXT, path TEXT, status INTEGER, at TEXT)');
    return {
      'POST /notes': async (request, body, url) => {
        const reply = await keyed(addNoteOnce)(request, body, url);
        const entry = [request.method, url.pathname, reply.status, new Date().toISOString()];
        run('INSERT INTO request_log VALUES (NULL, ?, ?, ?, ?)', ...entry);
        return reply;
      },
    };
  },

  'retry-counter': () => {
    createTable('submissions (key TEXT PRIMARY KEY, attempts INTEGER)');
    return notesApi((intent) =>
      transaction(() => {
        run('INSERT INTO submissions VALUES (?, 1) ON CONFLICT DO UPDATE SET attempts = attempts + 1', intent.key);
        return addNoteOnce(intent);
      }),
    );
  },

  'login-rows': () => {
    createTable('sessions (token TEXT PRIMARY KEY, user TEXT, created_at TEXT DEFAULT CURRENT_TIMESTAMP)');
    return {
      'POST /login': (_, body) => {
        const form = new URLSearchParams(body);
        if (form.get('password') !== 'open-sesame') return { status: 401, json: { error: 'wrong password' } };
        const token = randomUUID();
        run('INSERT INTO sessions (token, user) VALUES (?, ?)', token, form.get('user'));
        return { headers: { 'Set-Cookie': `session=${token}; HttpOnly; Path=/` }, json: { user: form.get('user') } };
      },
      'POST /notes': (request, body, url) =>
        get('SELECT 1 FROM sessions WHERE token = ?', /session=([\w-]+)/.exec(request.headers.cookie ?? '')?.[1] ?? '')
          ? keyed(addNoteOnce)(request, body, url)
          : { status: 401, json: { error: 'sign in first' } },
    };
  },

  'uuid-keys': () => {
    createTable('threads (id TEXT PRIMARY KEY, title TEXT) WITHOUT ROWID');
    createTable('posts (id TEXT PRIMARY KEY, thread_id TEXT REFERENCES threads, text TEXT)');
    return notesApi((intent) =>
      once(intent, ({ text }) => {
        const id = randomUUID();
        run('INSERT INTO threads VALUES (?, ?)', id, text);
        run('INSERT INTO posts VALUES (?, ?, ?)', randomUUID(), id, text);
        return { status: 201, json: { id } };
      }),
    );
  },

  // The browser picks a new boundary for each attempt.
  multipart: () => ({
    ...notesApi(),
    ...notesPage({ sendsMultipart: true }),
    'POST /notes': async (request, body, url) => {
      const form = await new Response(body, {
        headers: { 'Content-Type': request.headers['content-type']! },
      }).formData();
      return keyed(addNoteOnce)(request, JSON.stringify({ text: form.get('text') }), url);
    },
  }),

  upsert: () => {
    createTable('settings (id INTEGER PRIMARY KEY, name TEXT UNIQUE, value TEXT, updated_at TEXT)');
    return {
      'PUT /settings': (_, body) => {
        const setting = JSON.parse(body) as { name: string; value: string };
        run(
          `INSERT INTO settings VALUES (NULL, :name, :value, :now)
           ON CONFLICT (name) DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at`,
          { ...setting, now: new Date().toISOString() },
        );
        return { json: setting };
      },
    };
  },

  'soft-delete': () => {
    createTable('tasks (id INTEGER PRIMARY KEY, title TEXT, deleted_at TEXT)');
    run("INSERT OR IGNORE INTO tasks VALUES (1, 'Water the plants', NULL)");
    return {
      'DELETE /task': (_, __, { searchParams }) => {
        const values = [new Date().toISOString(), searchParams.get('id')];
        const { changes } = run('UPDATE tasks SET deleted_at = ? WHERE id = ? AND deleted_at IS NULL', ...values);
        return changes > 0 ? { json: { deleted: true } } : { status: 404, json: { error: 'no such task' } };
      },
    };
  },

  'full-text-index': () => {
    database.exec(`
      CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(text, content = notes, content_rowid = id);
      CREATE TRIGGER IF NOT EXISTS index_note AFTER INSERT ON notes
        BEGIN INSERT INTO search (rowid, text) VALUES (new.id, new.text); END`);
    return notesApi();
  },

  'conflict-while-running': () => {
    const running = new Set<string>();
    return notesApi(async (intent) => {
      if (running.has(intent.key)) return IN_PROGRESS;
      running.add(intent.key);
      try {
        await sleep(SLOW_WORK_MS);
        return await asyncTransaction(() => addNoteOnce(intent));
      } finally {
        running.delete(intent.key);
      }
    });
  },

  'self-retrying-page': () => ({ ...notesApi(), ...notesPage({ retries: 5 }) }),

  // Its messages are sent by a second process.
  'outbox-worker': notesWithOutbox,
};
