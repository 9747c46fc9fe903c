import type { Handler, Reply } from '../serve.js';
import { once, type Intent } from './intent.js';
import { database, run } from './store.js';

export type Routes = Record<string, Handler>;

/** One app, with its defect or without. */
export type Twins = (broken: boolean) => Routes;

export interface SavedNote extends Reply {
  json: { id: number; text: string };
}

export function addNote({ text }: Pick<Intent, 'text'>): SavedNote {
  const id = Number(run('INSERT INTO notes (text) VALUES (?)', text).lastInsertRowid);
  return { status: 201, json: { id, text } };
}

export const addNoteOnce = (intent: Intent): Reply => once(intent, addNote);

export const textOf = (body: string): string => (JSON.parse(body) as { text: string }).text;

export const keyed =
  (save: (intent: Intent) => Reply | Promise<Reply>): Handler =>
  ({ headers: { 'idempotency-key': key } }, body) =>
    typeof key === 'string'
      ? save({ key, text: textOf(body) })
      : { status: 400, json: { error: 'Idempotency-Key is required' } };

export const notesApi = (save: Parameters<typeof keyed>[0] = addNoteOnce): Routes => ({
  'GET /notes': () => ({ json: database.prepare('SELECT id, text FROM notes').all() }),
  'POST /notes': keyed(save),
});
