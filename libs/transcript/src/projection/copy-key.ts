import { hash } from 'node:crypto';
import { decodeContent } from '../rows/content.js';
import { carriedMessage } from '../rows/markers.js';
import { decodeCalls, type StoredRow } from '../rows/row.js';

/** Equal for the copies of one message that compaction makes. It always includes the timestamp. */
export const copyKey = (row: StoredRow): string =>
  hash('sha1', JSON.stringify([row.timestamp, identity(row)]), 'base64');

function identity(row: StoredRow): unknown[] {
  // Compaction may shorten a call's arguments, so calls are known by their ids.
  const callIds = row.role === 'assistant' ? decodeCalls(row.tool_calls).map(({ id }) => id) : [];
  if (callIds.length > 0 && callIds.every(Boolean)) return [callIds];
  const content = row.role === 'user' ? ownWords(row.content) : row.content;
  return [row.role, content, row.tool_call_id, row.tool_calls, row.tool_name];
}

function ownWords(stored: string | null): unknown[] {
  const { text, others } = decodeContent(stored);
  return [carriedMessage(text) || text.trim(), others];
}
