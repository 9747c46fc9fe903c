import type { Snapshot } from '../store/snapshot.js';

/** The copies of one message. */
export interface Group {
  /** Its place in the conversation: the lowest id among the copies. */
  position: number;
  /** The copy that is shown. */
  id: number;
}

/** Up to `limit` groups strictly between two positions, nearest to one end first. */
export interface Span {
  after: number;
  before: number;
  end: 'oldest' | 'newest';
  limit: number;
}

export const LAST = Number.MAX_SAFE_INTEGER;

/** What is costly to work out, kept for the length of one page or one whole read. */
export class Memo {
  readonly #known = new Map<string, unknown>();

  of<Value>(key: string, compute: () => Value, isWorthKeeping?: (value: Value) => boolean): Value {
    if (this.#known.has(key)) return this.#known.get(key) as Value;
    const value = compute();
    if (isWorthKeeping?.(value) ?? true) this.#known.set(key, value);
    return value;
  }
}

export interface Source {
  snapshot: Snapshot;
  /** One session, or a chain of continuations. */
  sessions: string[];
  memo: Memo;
}

export interface Copy {
  id: number;
  active: number | null;
}

/** The active copy is shown, or else the latest. */
export const outranks = (copy: Copy, other: Copy): boolean =>
  (copy.active === 1) === (other.active === 1) ? copy.id > other.id : copy.active === 1;

/** The items of a sorted list that lie in a span, nearest to its end first. */
export function* within<Item>(sorted: Item[], positionOf: (item: Item) => number, span: Span): Generator<Item> {
  const countBelow = (position: number): number => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (positionOf(sorted[middle]!) < position) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  const [first, past] = [countBelow(span.after + 1), countBelow(span.before)];
  for (let step = 0; step < Math.min(past - first, span.limit); step++)
    yield sorted[span.end === 'oldest' ? first + step : past - 1 - step]!;
}
