import { BLOCK_BYTES } from './mirror.js';
import { damagedAt, type PageFile } from './page-file.js';

const ROOT = 1;

/** Which page hangs from which in the baseline's tables, at eight bytes a page. */
export class PageMap {
  readonly #pageSize: number;
  /** Zero for a page outside the tables: an index, or free space. */
  readonly #parents: Uint32Array;
  readonly #rowCounts: Uint32Array;

  constructor(file: PageFile, rootPages: number[]) {
    this.#pageSize = file.pageSize;
    this.#parents = new Uint32Array(file.pageCount + 1);
    this.#rowCounts = new Uint32Array(file.pageCount + 1);
    for (const page of rootPages) this.#addTree(file, page, ROOT);
  }

  /**
   * Gives a function that counts the rows under a page, provided that the page and everything below it, overflow
   * included, lie outside the changed blocks. Such a subtree is the same in both files.
   */
  intactSubtrees(changedBlocks: Iterable<number>): (page: number) => number | undefined {
    const touched = new Set<number>();
    const pageAt = (offset: number): number => Math.floor(offset / this.#pageSize) + 1;
    for (const block of changedBlocks) {
      for (let changed = pageAt(block * BLOCK_BYTES); changed <= pageAt((block + 1) * BLOCK_BYTES - 1); changed++) {
        for (let page = changed; this.#parents[page] && !touched.has(page); page = this.#parents[page]!)
          touched.add(page);
      }
    }
    return (page) => (this.#parents[page] && !touched.has(page) ? this.#rowCounts[page] : undefined);
  }

  #addTree(file: PageFile, page: number, parent: number): number {
    this.#adopt(page, parent);
    const node = file.node(page);
    let rows = node.rowCount;
    for (let cell = 0; cell < node.rowCount; cell++) {
      for (let next = node.overflow(cell); next !== 0; next = file.nextOverflow(next)) this.#adopt(next, page);
    }
    for (let cell = 0; !node.isLeaf && cell <= node.cellCount; cell++)
      rows += this.#addTree(file, node.child(cell), page);
    this.#rowCounts[page] = rows;
    return rows;
  }

  #adopt(page: number, parent: number): void {
    if (this.#parents[page] !== 0) throw damagedAt(page);
    this.#parents[page] = parent;
  }
}
