// Defects that leave the user with no way to finish.
import type { Reply } from '../serve.js';
import { once, recall, remember } from './intent.js';
import { sendWebhook } from './messages.js';
import { addNote, addNoteOnce, notesApi, type Twins } from './notes.js';
import { createTable, run, transaction } from './store.js';

const LEASE_MS = 300;

export const IN_PROGRESS: Reply = { status: 409, json: { error: 'a request with this key is in progress' } };

export const STUCK: Record<string, Twins> = {
  'stale-marker': (broken) => {
    createTable('claims (key TEXT PRIMARY KEY, claimed_at INTEGER)');
    return notesApi((intent) => {
      const isClaimed = transaction(() => {
        if (!broken) run('DELETE FROM claims WHERE claimed_at < ?', Date.now() - LEASE_MS);
        return run('INSERT OR IGNORE INTO claims VALUES (?, ?)', intent.key, Date.now()).changes > 0;
      });
      if (!isClaimed) return IN_PROGRESS;
      // The receipt fences off an owner whose lease has expired.
      return transaction(() => {
        const reply = addNoteOnce(intent);
        run('DELETE FROM claims WHERE key = ?', intent.key);
        return reply;
      });
    });
  },

  'remembered-failure': (broken) =>
    notesApi(async (intent) => {
      const known = recall(intent);
      if (known) return known;
      try {
        await sendWebhook(intent.key, intent.text);
      } catch {
        const failure = { status: 500, json: { error: 'the archive did not take the note' } };
        return broken ? once(intent, () => failure) : failure;
      }
      return addNoteOnce(intent);
    }),

  'bare-conflict': (broken) =>
    notesApi((intent) =>
      transaction(() => {
        const known = recall(intent);
        if (known) return broken ? { status: 409, json: { error: 'duplicate key' } } : known;
        return remember(intent, addNote(intent));
      }),
    ),
};
