// Just enough of SQLite's file format (sqlite.org/fileformat2.html) to follow pointers. Values are read through SQL.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const FILE_HEADER = { bytes: 100, pageSize: 16, reservedBytes: 20, encoding: 56 };
const PAGE_FLAGS = { rowids: 1, leaf: 8 };
const POINTER_BYTES = 4;

/** One of our private copies of the database, as numbered pages. */
export class PageFile {
  readonly pageSize: number;
  readonly pageCount: number;
  /** Zero in an empty file. */
  readonly encoding: number;
  readonly #usableBytes: number;
  readonly #file: number;

  constructor(readonly path: string) {
    this.#file = openSync(path, 'r');
    const header = Buffer.alloc(FILE_HEADER.bytes);
    readSync(this.#file, header);
    const size = header.readUInt16BE(FILE_HEADER.pageSize);
    this.pageSize = size <= 1 ? 65_536 : size;
    this.pageCount = fstatSync(this.#file).size / this.pageSize;
    this.encoding = header.readUInt32BE(FILE_HEADER.encoding);
    this.#usableBytes = this.pageSize - header.readUInt8(FILE_HEADER.reservedBytes);
  }

  node(page: number): TreeNode {
    return new TreeNode(this.#read(page, this.pageSize), this.#usableBytes);
  }

  /** Zero at the end of the chain. */
  nextOverflow(page: number): number {
    return this.#read(page, POINTER_BYTES).readUInt32BE();
  }

  close(): void {
    closeSync(this.#file);
  }

  #read(page: number, length: number): Buffer {
    if (page < 2 || page > this.pageCount) throw damagedAt(page);
    const bytes = Buffer.allocUnsafe(length);
    readSync(this.#file, bytes, 0, length, (page - 1) * this.pageSize);
    return bytes;
  }
}

export const damagedAt = (page: number): Error =>
  Object.assign(new Error(`it is damaged at page ${page}`), { code: 'SQLITE_CORRUPT' });

/** A page of a table's b-tree. With rowids only leaves hold rows; without, every cell is a row. */
class TreeNode {
  readonly isLeaf: boolean;
  readonly hasRowids: boolean;
  readonly cellCount: number;
  readonly rowCount: number;
  readonly #bytes: Buffer;
  readonly #usableBytes: number;
  readonly #maxLocalBytes: number;

  constructor(bytes: Buffer, usableBytes: number) {
    this.#bytes = bytes;
    this.#usableBytes = usableBytes;
    this.isLeaf = (bytes[0]! & PAGE_FLAGS.leaf) !== 0;
    this.hasRowids = (bytes[0]! & PAGE_FLAGS.rowids) !== 0;
    this.cellCount = bytes.readUInt16BE(3);
    this.rowCount = this.isLeaf || !this.hasRowids ? this.cellCount : 0;
    this.#maxLocalBytes = this.hasRowids ? usableBytes - 35 : Math.floor(((usableBytes - 12) * 64) / 255) - 23;
  }

  /** The child to the left of a cell. `cellCount` gives the rightmost child. */
  child(cell: number): number {
    return this.#bytes.readUInt32BE(cell < this.cellCount ? this.#cellStart(cell) : 8);
  }

  /** The largest rowid that the child to the left of a cell may hold. */
  rowidBound(cell: number): bigint {
    const start = this.#cellBody(cell);
    let value = 0n;
    for (let at = start, end = this.#varintEnd(start); at < end; at++) {
      const byte = BigInt(this.#bytes.readUInt8(at));
      value = at - start === 8 ? (value << 8n) | byte : (value << 7n) | (byte & 0x7fn);
    }
    return BigInt.asIntN(64, value);
  }

  /** The first page of a row's overflow chain, or zero if the row fits in this page. */
  overflow(cell: number): number {
    const size = this.#recordSize(cell);
    if (size <= this.#maxLocalBytes) return 0;
    const least = Math.floor(((this.#usableBytes - 12) * 32) / 255) - 23;
    const fitted = least + ((size - least) % (this.#usableBytes - POINTER_BYTES));
    return this.#bytes.readUInt32BE(this.#recordStart(cell) + (fitted <= this.#maxLocalBytes ? fitted : least));
  }

  /** A row's bytes, if they are all in this page. */
  record(cell: number): string | undefined {
    const start = this.#recordStart(cell);
    return this.overflow(cell) ? undefined : this.#bytes.toString('latin1', start, start + this.#recordSize(cell));
  }

  #cellStart(cell: number): number {
    const at = (this.isLeaf ? 8 : 12) + 2 * cell;
    return (this.#bytes[at]! << 8) | this.#bytes[at + 1]!;
  }

  #cellBody(cell: number): number {
    return this.#cellStart(cell) + (this.isLeaf ? 0 : POINTER_BYTES);
  }

  #recordSize(cell: number): number {
    let size = 0;
    for (let at = this.#cellBody(cell), end = this.#varintEnd(at); at < end; at++) {
      size = size * 128 + (this.#bytes[at]! & 0x7f);
    }
    return size;
  }

  #recordStart(cell: number): number {
    const afterSize = this.#varintEnd(this.#cellBody(cell));
    return this.hasRowids ? this.#varintEnd(afterSize) : afterSize;
  }

  #varintEnd(start: number): number {
    let at = start;
    while (at - start < 8 && this.#bytes[at]! >= 0x80) at++;
    return at + 1;
  }
}
