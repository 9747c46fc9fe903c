import { isDeepStrictEqual } from 'node:util';
import type { Delta, Row, TableDelta } from '@onceover/contract';
import { MAX_ROWS, tooManyChanges } from './limits.js';

export interface StoredRow {
  row: Row;
  /** Where the row is kept, such as a rowid. It pairs the two versions of a row that has no key. */
  address?: string;
}

/** One table at two moments. Rows known to be on both sides may be left out of both. */
export interface TableVersions {
  table: string;
  key: string[];
  before: Iterable<StoredRow>;
  after: Iterable<StoredRow>;
}

/** The delta of some tables. If it equals `previous`, that very array is returned. */
export function diffTables(tables: Iterable<TableVersions>, previous: Delta): Delta {
  const delta: Delta = [];
  let total = 0;
  for (const versions of tables) {
    const difference = diffRows(versions);
    const size = difference.added.length + difference.removed.length + difference.changed.length;
    total += size;
    if (total > MAX_ROWS) throw tooManyChanges(versions.table);
    if (size > 0) delta.push(difference);
  }
  delta.sort((one, other) => (one.table < other.table ? -1 : 1));
  return isDeepStrictEqual(delta, previous) ? previous : delta;
}

function diffRows(versions: TableVersions): TableDelta {
  const { table, key } = versions;
  const identityOf = ({ row, address }: StoredRow): string | undefined => {
    const cells = key.map((column) => row[column] ?? null);
    return cells.length > 0 && !cells.includes(null) ? JSON.stringify(cells) : address;
  };

  const { before, after } = cancelEqualRows(versions);
  const earlier = new Map(before.map((stored) => [identityOf(stored), stored]));
  earlier.delete(undefined);
  const removed = new Set(before);
  const added: Row[] = [];
  const changed: TableDelta['changed'] = [];
  for (const stored of after) {
    const partner = earlier.get(identityOf(stored));
    if (partner && removed.delete(partner)) changed.push({ before: partner.row, after: stored.row });
    else added.push(stored.row);
  }
  return { table, key, added, removed: [...removed].map(({ row }) => row), changed };
}

/** The rows of one side that have not met an equal row from the other. */
class Unmatched {
  readonly rows = new Set<StoredRow>();
  readonly #byContent = new Map<string, StoredRow[]>();

  add(content: string, stored: StoredRow): void {
    this.rows.add(stored);
    if (!this.#byContent.get(content)?.push(stored)) this.#byContent.set(content, [stored]);
  }

  cancel(content: string): boolean {
    const equals = this.#byContent.get(content);
    if (!equals) return false;
    if (equals.length === 1) this.#byContent.delete(content);
    return this.rows.delete(equals.shift()!);
  }
}

/** Reads both sides in step, so that memory grows with the difference and not with the table. */
function cancelEqualRows({ table, before, after }: TableVersions): { before: StoredRow[]; after: StoredRow[] } {
  const earlier = { source: before[Symbol.iterator](), unmatched: new Unmatched() };
  const later = { source: after[Symbol.iterator](), unmatched: new Unmatched() };
  const advance = (own: typeof earlier, other: typeof earlier): boolean => {
    const next = own.source.next();
    if (next.done) return false;
    const content = contentOf(next.value.row);
    if (!other.unmatched.cancel(content)) own.unmatched.add(content, next.value);
    return true;
  };
  try {
    while ([advance(earlier, later), advance(later, earlier)].includes(true)) {
      // Each difference keeps at most two rows waiting.
      if (earlier.unmatched.rows.size + later.unmatched.rows.size > 2 * MAX_ROWS) throw tooManyChanges(table);
    }
  } finally {
    earlier.source.return?.();
    later.source.return?.();
  }
  return { before: [...earlier.unmatched.rows], after: [...later.unmatched.rows] };
}

/** A missing column counts as null, so adding an empty column changes no row. */
const contentOf = (row: Row): string =>
  JSON.stringify(
    Object.entries(row)
      .filter(([, cell]) => cell !== null)
      .sort(([one], [other]) => (one < other ? -1 : 1)),
  );
