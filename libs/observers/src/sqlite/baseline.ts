import type { Database } from 'better-sqlite3';
import type { TableVersions } from '../row-diff.js';
import { shapeOf, userTables, type Table } from './catalog.js';
import { openReadOnly } from './connection.js';
import { differingRows, type TableVersion } from './differing-rows.js';
import { PageFile } from './page-file.js';
import { PageMap } from './page-map.js';
import { piecesOf, suspectRanges, type Range } from './suspect-ranges.js';

interface Side {
  file: PageFile;
  database: Database;
  schema: string;
}

/** A frozen copy of the database, and the blocks in which the present copy has since departed from it. */
export class Baseline {
  readonly changedBlocks = new Set<number>();
  #tables: Map<string, Table> | undefined;
  #pages: PageMap | undefined;

  constructor(readonly path: string) {}

  /** The tables that may differ in the present copy. Each must be read before the next is asked for. */
  *compareWith(presentPath: string): Generator<TableVersions> {
    if (this.changedBlocks.size === 0) return;
    const opened: { close(): unknown }[] = [];
    const track = <T extends { close(): unknown }>(resource: T): T => {
      opened.push(resource);
      return resource;
    };
    try {
      const after = {
        file: track(new PageFile(presentPath)),
        database: track(openReadOnly(presentPath)),
        schema: 'main',
      };
      const file = track(new PageFile(this.path));
      // SQLite only attaches a file that has the same text encoding.
      if (file.encoding === after.file.encoding) {
        after.database.prepare('ATTACH ? AS baseline').run(this.path);
        yield* this.#suspectTables({ file, database: after.database, schema: 'baseline' }, after);
      } else {
        yield* this.#suspectTables({ file, database: track(openReadOnly(this.path)), schema: 'main' }, after);
      }
    } finally {
      for (const resource of opened) resource.close();
    }
  }

  *#suspectTables(before: Side, after: Side): Generator<TableVersions> {
    const oldTables = (this.#tables ??= userTables(before.database, before.schema));
    const newTables = userTables(after.database, after.schema);
    this.#pages ??= new PageMap(
      before.file,
      [...oldTables.values()].map(({ rootPage }) => rootPage),
    );
    const intactRows = this.#pages.intactSubtrees(this.changedBlocks);
    const sameFormat = before.database === after.database && before.file.pageSize === after.file.pageSize;

    for (const table of new Set([...oldTables.keys(), ...newTables.keys()])) {
      const oldTable = oldTables.get(table);
      const newTable = newTables.get(table);
      let ranges: { before: Range[]; after: Range[] } | undefined;
      // Under another definition, the same bytes can be different rows.
      if (sameFormat && oldTable && oldTable.sql === newTable?.sql) {
        if (oldTable.rootPage === newTable.rootPage && intactRows(oldTable.rootPage) !== undefined) continue;
        const oldPieces = piecesOf(before.file, oldTable.rootPage, intactRows);
        const newPieces = piecesOf(after.file, newTable.rootPage, intactRows);
        ranges = { before: suspectRanges(oldPieces, newPieces), after: suspectRanges(newPieces, oldPieces) };
      }
      const earlier = oldTable && versionOf(before, oldTable);
      const later = newTable && versionOf(after, newTable);
      yield {
        table,
        key: (later ?? earlier)!.shape.key,
        before: earlier ? differingRows(earlier, later, ranges?.before) : [],
        after: later ? differingRows(later, earlier, ranges?.after) : [],
      };
    }
  }
}

const versionOf = ({ database, schema }: Side, table: Table): TableVersion => ({
  database,
  schema,
  name: table.name,
  shape: shapeOf(database, schema, table),
});
