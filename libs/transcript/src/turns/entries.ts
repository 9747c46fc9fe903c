import { carriedMessage, splitSteers } from '../rows/markers.js';
import type { Row } from '../rows/row.js';

/** Something that was said. */
export interface Entry {
  kind: 'prompt' | 'steer' | 'reply' | 'reasoning' | 'notice';
  row: number;
  at: number;
  text: string;
  /** Of a notice: Hermes's `display_kind`, `compaction`, `system`, or a role that is not known here. */
  topic?: string;
  attachments?: string[];
}

export const isHidden = (row: Row): boolean => row.displayKind === 'hidden';

/** What a row says to a person, with `display_kind` applied. Its tool calls and results are not entries. */
export function entriesOf(row: Row): Entry[] {
  if (isHidden(row)) return [];
  const entry = (kind: Entry['kind'], text: string, more?: Partial<Entry>): Entry => ({
    kind,
    row: row.id,
    at: row.at,
    text,
    ...more,
  });
  if (row.role === 'tool') return splitSteers(row.content).steers.map((text) => entry('steer', text));

  const carried = carriedMessage(row.content) ?? (row.isSummary ? '' : undefined);
  const text = carried ?? row.content;
  const { attachments, displayKind } = row;
  const entries: Entry[] = [];
  if (carried === '')
    entries.push(entry('notice', 'Earlier turns were summarized for the model.', { topic: 'compaction' }));
  if (row.reasoning) entries.push(entry('reasoning', row.reasoning));
  if (!text.trim() && !attachments) return entries;

  if (displayKind && displayKind !== 'steer') return [...entries, entry('notice', text, { topic: displayKind })];
  if (row.role === 'assistant') return [...entries, entry('reply', text, { attachments })];
  if (row.role !== 'user') return [...entries, entry('notice', text, { topic: row.role })];
  if (text.startsWith('[STILL IN PROGRESS')) return entries;
  if (text.startsWith('[System:')) return [...entries, entry('notice', text, { topic: 'system' })];
  const { rest, steers } = splitSteers(text);
  if (rest || attachments) entries.push(entry(displayKind ? 'steer' : 'prompt', rest, { attachments }));
  return [...entries, ...steers.map((steer) => entry('steer', steer))];
}
