import type { Row } from '../rows/row.js';
import { isHidden } from './entries.js';
import type { Pair } from './step.js';

/** Pairs each result with the nearest earlier unanswered call of its id, since providers reuse ids. */
export class Pairing {
  readonly #open = new Map<string, Pair[]>();

  /** The pairs that a row opens, or the one that it answers. */
  add(row: Row): Pair[] {
    if (isHidden(row)) return [];
    if (row.role === 'tool') {
      const key = row.toolCallId ?? `name ${row.toolName}`;
      const waiting = this.#open.get(key);
      const pair = waiting?.pop() ?? {};
      if (waiting?.length === 0) this.#open.delete(key);
      return [Object.assign(pair, { answer: row })];
    }
    const pairs = (row.toolCalls ?? []).map((call) => ({ asked: { row, call } }));
    // Within one row, equal ids are answered in order.
    for (const pair of pairs.toReversed()) {
      const key = pair.asked.call.id ?? `name ${pair.asked.call.name}`;
      if (!this.#open.get(key)?.push(pair)) this.#open.set(key, [pair]);
    }
    return pairs;
  }

  get unanswered(): Pair[] {
    return [...this.#open.values()].flat();
  }
}
