import { damagedAt, type PageFile } from './page-file.js';

/** Rowids, or positions in a WITHOUT ROWID table. Both ends are included. */
export interface Range {
  first: bigint;
  last: bigint;
}

/** A stretch of a table. Pieces with the same `content` hold the same rows. */
interface Piece extends Range {
  content?: number | string;
}

const EVERY_ROWID: Range = { first: -(2n ** 63n), last: 2n ** 63n - 1n };

/** Cuts a table into pieces, going down only into pages that changed. */
export function piecesOf(file: PageFile, rootPage: number, intactRows: (page: number) => number | undefined): Piece[] {
  const pieces: Piece[] = [];
  const visited = new Set<number>();
  const { hasRowids } = file.node(rootPage);
  let position = 0n;
  const positions = (rows: number): Range => ({ first: position, last: (position += BigInt(rows)) - 1n });

  const visit = (page: number, rowids: Range): void => {
    const addWhole = (rows: number, content?: number) =>
      pieces.push({ ...(hasRowids ? rowids : positions(rows)), content });
    const rows = intactRows(page);
    if (rows !== undefined) return void addWhole(rows, page);
    if (visited.has(page)) throw damagedAt(page);
    visited.add(page);
    const node = file.node(page);
    if (node.isLeaf) return void addWhole(node.rowCount);

    let first = rowids.first;
    for (let cell = 0; cell <= node.cellCount; cell++) {
      const last = hasRowids && cell < node.cellCount ? node.rowidBound(cell) : rowids.last;
      visit(node.child(cell), { first, last });
      first = last + 1n;
      if (cell < node.rowCount) pieces.push({ ...positions(1), content: node.record(cell) });
    }
  };
  visit(rootPage, EVERY_ROWID);
  return pieces;
}

/**
 * The parts of a table that its other version does not share. Asking what each tree still points to is what finds
 * deleted rows, since SQLite can free a page without writing to it.
 */
export function suspectRanges(own: Piece[], other: Piece[]): Range[] {
  const shared = new Set(other.map(({ content }) => content));
  const ranges: Range[] = [];
  for (const { first, last, content } of own) {
    if (first > last || (content !== undefined && shared.has(content))) continue;
    const previous = ranges.at(-1);
    if (previous?.last === first - 1n) previous.last = last;
    else ranges.push({ first, last });
  }
  return ranges;
}
