import { createHash } from 'node:crypto';
import type { Reply } from '../serve.js';
import { get, run, transaction } from './store.js';

/** What the user wants saved, and the key that all attempts at it share. */
export interface Intent {
  key: string;
  text: string;
}

const fingerprint = (text: string): string => createHash('sha256').update(text).digest('hex');

/** The answer to an intent that is already done. Its key with another text is refused. */
export function recall({ key, text }: Intent, { checksText = true } = {}): Reply | undefined {
  const receipt = get<{ fingerprint: string; status: number; reply: string }>(
    'SELECT * FROM receipts WHERE key = ?',
    key,
  );
  if (!receipt) return undefined;
  if (checksText && receipt.fingerprint !== fingerprint(text))
    return { status: 422, json: { error: 'this key was used for another text' } };
  return { status: receipt.status, json: JSON.parse(receipt.reply) };
}

export function remember({ key, text }: Intent, reply: Reply): Reply {
  const { status = 200, json } = reply;
  run('INSERT OR REPLACE INTO receipts VALUES (?, ?, ?, ?)', key, fingerprint(text), status, JSON.stringify(json));
  return reply;
}

/** The correct way, from which each broken twin departs: look-up, work and receipt share a transaction. */
export const once = (intent: Intent, work: (intent: Intent) => Reply): Reply =>
  transaction(() => recall(intent) ?? remember(intent, work(intent)));
