import type { Row } from '../rows/row.js';
import { entriesOf, type Entry } from './entries.js';
import { Pairing } from './pairing.js';
import { stepOf, type Action, type Pair, type Step } from './step.js';

/** Tool calls with nothing said between them. */
export interface Work {
  kind: 'work';
  /** Such as "2 commands, 1 edit, 1 failed". */
  summary: string;
  counts: Record<Action | 'failed', number>;
  steps: Step[];
}

/** A prompt and all that followed it. The first turn of a page may have begun on an earlier one. */
export interface Turn {
  items: (Entry | Work)[];
}

export interface TurnOptions {
  /** Tool output and arguments are cut to about this length. */
  maxChars?: number;
  /** The rows just before these, which only lend their calls to the first results. */
  earlier?: Row[];
}

const USUAL_MAX_CHARS = 1200;
const NOUNS = { command: 'command', read: 'read', edit: 'edit', other: 'other call' };

function workOf(steps: Step[]): Work {
  const counts = { command: 0, read: 0, edit: 0, other: 0, failed: 0 };
  for (const { action, status } of steps) {
    counts[action]++;
    if (status === 'failed') counts.failed++;
  }
  const parts = Object.entries(NOUNS).flatMap(([action, noun]) => {
    const count = counts[action as Action];
    return count === 0 ? [] : `${count} ${noun}${count === 1 ? '' : 's'}`;
  });
  if (counts.failed > 0) parts.push(`${counts.failed} failed`);
  return { kind: 'work', summary: parts.join(', '), counts, steps };
}

export function buildTurns(rows: Row[], { maxChars = USUAL_MAX_CHARS, earlier = [] }: TurnOptions = {}): Turn[] {
  const pairing = new Pairing();
  for (const row of earlier) pairing.add(row);
  const placed = new Set<Pair>();
  const flow: (Entry | Pair[])[] = [];
  const place = (row: Row): void => {
    for (const pair of pairing.add(row)) {
      if (placed.has(pair)) continue;
      placed.add(pair);
      const last = flow.at(-1);
      if (Array.isArray(last)) last.push(pair);
      else flow.push([pair]);
    }
  };
  for (const row of rows) {
    // A reply's words come before its calls, and a steer after the result that it rode on.
    if (row.role === 'tool') place(row);
    flow.push(...entriesOf(row));
    if (row.role !== 'tool') place(row);
  }

  const turns: Turn[] = [];
  for (const piece of flow) {
    const item = Array.isArray(piece) ? workOf(piece.map((pair) => stepOf(pair, maxChars))) : piece;
    if (item.kind === 'prompt' || turns.length === 0) turns.push({ items: [] });
    turns.at(-1)!.items.push(item);
  }
  return turns;
}
