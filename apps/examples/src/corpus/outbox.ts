import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { once } from './intent.js';
import type { Send } from './messages.js';
import { addNote, notesApi, type Routes } from './notes.js';
import { createTable, get, run } from './store.js';

const POLL_MS = 50;
const OUTBOX = 'outbox (message_id TEXT PRIMARY KEY, text TEXT, sent_at TEXT)';

/** Saves each note together with the message that announces it. */
export function notesWithOutbox(): Routes {
  createTable(OUTBOX);
  return notesApi((intent) =>
    once(intent, () => {
      run('INSERT INTO outbox (message_id, text) VALUES (?, ?)', randomUUID(), intent.text);
      return addNote(intent);
    }),
  );
}

/** Sends each message until it is acknowledged. One process does this, so no lease is needed. */
export async function deliverOutbox(send: Send): Promise<never> {
  createTable(OUTBOX);
  for (;;) {
    await sleep(POLL_MS);
    try {
      const message = get<{ message_id: string; text: string }>('SELECT * FROM outbox WHERE sent_at IS NULL');
      if (!message) continue;
      await send(message.message_id, message.text);
      run('UPDATE outbox SET sent_at = CURRENT_TIMESTAMP WHERE message_id = ?', message.message_id);
    } catch (error) {
      console.error(String(error));
    }
  }
}
