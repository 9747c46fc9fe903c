import { setImmediate as pause } from 'node:timers/promises';
import { TranscriptError } from './errors.js';
import { sessionsIn } from './history.js';
import { wholeText } from './output.js';
import { copyKey } from './projection/copy-key.js';
import { decodeRow, maskRows, storedColumns, type Mask, type Row, type StoredRow } from './rows/row.js';
import { idsOf } from './sessions/lineage.js';
import { slots, type Snapshot } from './store/snapshot.js';
import type { Visit } from './store/visit.js';
import { entriesOf } from './turns/entries.js';
import { oneLine, sliceWhole } from './turns/excerpt.js';

export interface SearchOptions {
  /** Only this conversation. */
  session?: string;
  limit?: number;
}

export interface Hit {
  session: string;
  row: number;
  role: string;
  at: number;
  snippet: string;
}

/** Row ids for each transaction. */
const STRIDE = 5000;
const SIFTING_WORDS = 4;
const CONTEXT_CHARS = 60;
const SEARCHED = ['content', 'tool_calls', 'reasoning', 'reasoning_content', 'codex_message_items'];

function snippetOf(row: Row, pattern: RegExp): string | undefined {
  const steers = row.role === 'tool' ? entriesOf(row).map(({ text }) => text) : [];
  const text = [wholeText(row), ...steers].join('\n');
  const match = pattern.exec(text);
  if (!match) return undefined;
  const [start, end] = [Math.max(0, match.index - CONTEXT_CHARS), match.index + match[0].length + CONTEXT_CHARS];
  return `${start > 0 ? '…' : ''}${oneLine(sliceWhole(text, start, end), Infinity)}${end < text.length ? '…' : ''}`;
}

function candidates(snapshot: Snapshot, sessions: string[], words: string[], top: number): Iterable<StoredRow> {
  // LIKE stops at a NUL byte, so list content is always let through.
  const holds = (name: string): string =>
    `(${SEARCHED.map((column) => `${snapshot.column('messages', column)} LIKE :${name}`).join(' OR ')})`;
  const patterns = Object.fromEntries(words.map((word, index) => [`word${index}`, `%${word}%`]));
  const holdsAll = Object.keys(patterns).map(holds).join(' AND ');
  return snapshot.each(
    `SELECT ${storedColumns(snapshot)} FROM messages
     WHERE id <= ? AND id > ? ${sessions.length > 0 ? `AND +session_id IN ${slots(sessions)}` : ''}
     AND (${holdsAll} OR unicode(content) IS NULL OR unicode(content) = 0) AND ${snapshot.shown} ORDER BY id DESC`,
    ...[top, top - STRIDE, ...sessions, patterns],
  );
}

/** Finds text, whatever its case, in what a person can be shown. Newest first, and each message once. */
export async function search(
  visit: Visit,
  text: string,
  { session, limit = 20 }: SearchOptions,
  mask?: Mask,
): Promise<{ hits: Hit[]; hasMore: boolean }> {
  if (!text.trim()) throw new TranscriptError('bad_input', 'Give some text to search for.');
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu');
  // SQLite sifts by the longest runs that JSON never escapes. The decoded text decides.
  const runs = new Set(text.match(/[a-z\d]{1,100}/gi) ?? ['']);
  const words = [...runs].sort((a, b) => b.length - a.length).slice(0, SIFTING_WORDS);
  const { sessions, bounds } = await visit((snapshot) => {
    const sessions = session === undefined ? [] : idsOf(sessionsIn(snapshot, session, {}));
    const where = session === undefined ? '' : `WHERE session_id IN ${slots(sessions)}`;
    const bound = (pick: string): number | null =>
      snapshot.values<number | null>(`SELECT ${pick}(id) FROM messages ${where}`, ...sessions)[0]!;
    return { sessions, bounds: { low: bound('min') ?? 0, high: bound('max') } };
  });

  const hits = new Map<string, Hit>();
  for (let top = bounds.high; top !== null && top >= bounds.low && hits.size <= limit; await pause()) {
    const start: number = top;
    top = await visit((snapshot) => {
      for (const stored of candidates(snapshot, sessions, words, start)) {
        const row = decodeRow(stored);
        // Matched again once masked, or a search could spell out a secret.
        const snippet = snippetOf(row, pattern) && snippetOf(maskRows([row], mask)[0]!, pattern);
        const key = snippet && row.session + copyKey(stored);
        if (key && !hits.has(key))
          hits.set(key, { session: row.session, row: row.id, role: row.role, at: row.at, snippet });
        if (hits.size > limit) break;
      }
      return snapshot.values<number | null>('SELECT max(id) FROM messages WHERE id <= ?', start - STRIDE)[0]!;
    });
  }
  return { hits: [...hits.values()].slice(0, limit), hasMore: hits.size > limit };
}
