import { createHash } from 'node:crypto';
import { createReadStream, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Row } from '@onceover/contract';
import { jsonTables, type JsonTables } from '../json-tables.js';
import { isSqliteName } from '../sqlite/absence.js';
import { hasJsonName, MAX_JSON_BYTES, readJsonFile } from './json-file.js';

/** What one file adds to its store: tables of its own, or a row in the folder's table. */
export interface FileContent {
  tables?: JsonTables;
  row?: Row;
}

/** Words that a programmer chose, such as `data/orders.json`, and not an id or a date. */
const CHOSEN_NAME = /^[A-Za-z][a-z]*([A-Z][a-z]{2,}|[-_./][a-z]+)*$/;

/** The regular files under a folder, as relative paths. Links are not followed. */
export function* filesUnder(folder: string, prefix = ''): Generator<string> {
  const entries = readdirSync(join(folder, prefix), { withFileTypes: true });
  const logs = entries.map(({ name }) => name).filter((name) => name.endsWith('-wal'));
  for (const entry of entries) {
    if (entry.isDirectory()) yield* filesUnder(folder, `${prefix}${entry.name}/`);
    // Closing a SQLite file would drop the locks that a gate in this process holds on it.
    else if (entry.isFile() && !isSqliteName(entry.name.replace(/-(wal|shm|journal)$/, ''), logs))
      yield prefix + entry.name;
  }
}

/** A table named after a generated file name would differ in every run, so such a file is a row. */
export async function readFolderFile(folder: string, path: string, bytes: number): Promise<FileContent> {
  const file = join(folder, path);
  if (hasJsonName(path) && bytes <= MAX_JSON_BYTES) {
    const { text, document } = await readJsonFile(file);
    if (document !== undefined && !CHOSEN_NAME.test(path)) return { row: { path, json: text } };
    if (document !== undefined || (text.trim() === '' && CHOSEN_NAME.test(path))) {
      const tables = [...jsonTables(document ?? [], path)];
      return {
        tables: new Map(tables.map(([name, table]) => [name.startsWith(path) ? name : `${path}/${name}`, table])),
      };
    }
  }
  const hash = createHash('sha256');
  let size = 0;
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    hash.update(chunk);
    size += chunk.length;
  }
  return { row: { path, size, sha256: hash.digest('hex') } };
}
