// Defects that lose the work, or a part of it.
import { once, recall, remember } from './intent.js';
import { sendWebhook } from './messages.js';
import { notesPage } from './notes-page.js';
import { addNote, addNoteOnce, notesApi, type Routes, type Twins } from './notes.js';
import { deliverOutbox, notesWithOutbox } from './outbox.js';
import { asyncTransaction, createTable, get, run, transaction } from './store.js';

const unboundKey = (broken: boolean): Routes =>
  notesApi((intent) => transaction(() => recall(intent, { checksText: !broken }) ?? remember(intent, addNote(intent))));

const lostFollowUp: Twins = (broken) => {
  if (!broken) {
    void deliverOutbox(sendWebhook);
    return notesWithOutbox();
  }
  return notesApi(async (intent) => {
    const isNew = !recall(intent);
    const reply = addNoteOnce(intent);
    if (isNew) await sendWebhook(intent.key, intent.text).catch(console.error);
    return reply;
  });
};

export const LOST: Record<string, Twins> = {
  'same-content': (broken) => notesApi(({ key, text }) => addNoteOnce({ key: broken ? text : key, text })),

  'unbound-key': unboundKey,

  'edit-ignored': (broken) => ({ ...unboundKey(broken), ...notesPage() }),

  'early-acknowledgement': (broken) => {
    createTable('documents (id TEXT PRIMARY KEY, text TEXT)');
    return notesApi(async ({ key, text }) => {
      const saving = asyncTransaction(() => run('INSERT OR IGNORE INTO documents VALUES (?, ?)', key, text));
      if (broken) saving.catch(console.error);
      else await saving;
      return { status: 201, json: { id: key } };
    });
  },

  'half-finished': (broken) => {
    createTable('authorships (note_id INTEGER PRIMARY KEY REFERENCES notes, author TEXT)');
    const credit = (id: number): unknown => run("INSERT INTO authorships VALUES (?, 'ada')", id);
    return notesApi((intent) => {
      let added: number | undefined;
      const reply = once(intent, () => {
        const note = addNote(intent);
        added = note.json.id;
        if (!broken) credit(added);
        return note;
      });
      if (broken && added !== undefined) credit(added);
      return reply;
    });
  },

  'follow-up-lost-in-crash': lostFollowUp,

  'follow-up-refused': lostFollowUp,

  'late-overwrite': (broken) => {
    createTable('drafts (id TEXT PRIMARY KEY, text TEXT, revision INTEGER)');
    return {
      'PUT /draft': (_, body) => {
        const draft = JSON.parse(body) as { id: string; text: string; revision: number };
        return transaction(() => {
          const stored = get<typeof draft>('SELECT * FROM drafts WHERE id = ?', draft.id);
          const isRepeat = stored?.revision === draft.revision && stored.text === draft.text;
          if (!broken && stored && stored.revision >= draft.revision && !isRepeat)
            return { status: 409, json: { error: 'a newer revision is stored' } };
          run(
            `INSERT INTO drafts VALUES (:id, :text, :revision)
             ON CONFLICT DO UPDATE SET text = excluded.text, revision = excluded.revision`,
            draft,
          );
          return { json: draft };
        });
      },
    };
  },
};
