import { TranscriptError } from './errors.js';
import { sessionsIn } from './history.js';
import { loadRows, maskRows, type Mask, type Row } from './rows/row.js';
import { idsOf } from './sessions/lineage.js';
import { slots, type Snapshot } from './store/snapshot.js';
import { entriesOf, isHidden } from './turns/entries.js';
import { readResult } from './turns/result.js';

export interface Output {
  row: number;
  role: string;
  tool?: string;
  text: string;
}

/** All that a person can be shown of a row: a tool's output, or words and calls. */
export function wholeText(row: Row): string {
  if (isHidden(row)) return '';
  if (row.role === 'tool') return readResult(row.toolName, row.content).text;
  const calls = (row.toolCalls ?? []).map((call) => `${call.name} ${call.arguments}`);
  return [...entriesOf(row).map(({ text }) => text), ...calls].join('\n');
}

export function readOutput(snapshot: Snapshot, session: string, id: number, mask?: Mask): Output {
  const sessions = idsOf(sessionsIn(snapshot, session, {}));
  const sql = `SELECT ${snapshot.kept} FROM messages WHERE id = ? AND session_id IN ${slots(sessions)}`;
  const [isKept] = snapshot.values(sql, id, ...sessions);
  if (isKept === 0) throw new TranscriptError('undone', `Row ${id} was undone. Read the conversation again.`);
  const [row] = isKept ? maskRows(loadRows(snapshot, [id]), mask) : [];
  if (!row || isHidden(row))
    throw new TranscriptError('no_row', `Session ${session} shows no row ${id}. Use a row number from its transcript.`);
  return { row: id, role: row.role, tool: row.toolName, text: wholeText(row) };
}
