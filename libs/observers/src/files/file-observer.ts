import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, OnceoverError } from '@onceover/contract';
import { codeOf } from '../error-code.js';
import { isRacy, stampOf } from '../file-stamp.js';
import { observeTables } from '../json-observer.js';
import { jsonTables, type JsonTables } from '../json-tables.js';
import type { Observer } from '../observer.js';
import { filesUnder, readFolderFile, type FileContent } from './folder.js';
import { MAX_JSON_BYTES, readJsonFile } from './json-file.js';

interface FileObserverOptions {
  /** A JSON or JSON-lines file, or a folder. It need not exist yet. */
  path: string;
  /** The table name for a folder's files, a top-level list, or the scalars outside every list. */
  name: string;
}

const MAX_FILES = 10_000;
const ATTEMPTS = 20;

const unreadable = (path: string, cause: string, mend: string): OnceoverError =>
  new OnceoverError('store_unreadable', `Cannot read ${path}: ${cause}. ${mend}`);

/** Watches a JSON file or a folder. A file is read again only when `stat` says that it may have changed. */
export function observeFiles(options: FileObserverOptions): Observer {
  const { name } = options;
  const root = resolve(options.path);
  let known = new Map<string, { stamp?: string; content: FileContent }>();
  let tables: JsonTables = new Map();
  let wasFolder = false;

  const scan = async (): Promise<JsonTables> => {
    const found = statSync(root, { throwIfNoEntry: false });
    const isFolder = found?.isDirectory() ?? false;
    if (found && !isFolder && !found.isFile()) throw new Error('it is neither a file nor a folder');
    const present: typeof known = new Map();
    let isSame = isFolder === wasFolder;
    for (const path of isFolder ? listFolder(root) : found ? [''] : []) {
      const now = Date.now();
      const stats = statSync(join(root, path), { bigint: true });
      let file = known.get(path);
      if (file?.stamp !== stampOf(stats)) {
        const bytes = Number(stats.size);
        const content = await (isFolder ? readFolderFile(root, path, bytes) : readLoneFile(root, name, bytes));
        file = { stamp: isRacy(stats, now) ? undefined : stampOf(stats), content };
        isSame = false;
      }
      present.set(path, file);
    }
    if (!isSame || present.size !== known.size) {
      const contents = [...present.values()].map(({ content }) => content);
      tables = new Map(contents.flatMap((content) => [...(content.tables ?? [])]));
      if (isFolder)
        tables.set(name, { kind: 'list', key: ['path'], rows: contents.flatMap(({ row }) => (row ? [row] : [])) });
    }
    known = present;
    wasFolder = isFolder;
    return tables;
  };

  const read = async (): Promise<JsonTables> => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await scan();
      } catch (error) {
        if (error instanceof OnceoverError) throw error;
        // The app renamed or removed something during the scan.
        if (codeOf(error) === 'ENOENT' && attempt < ATTEMPTS) continue;
        throw unreadable(root, messageOf(error), 'Name a JSON file or a folder that you may read.');
      }
    }
  };

  return observeTables(read, () => (existsSync(root) ? undefined : `There is no file or folder at ${root}.`));
}

function listFolder(folder: string): string[] {
  const paths: string[] = [];
  for (const path of filesUnder(folder)) {
    if (paths.push(path) > MAX_FILES)
      throw unreadable(folder, 'it holds more than 10,000 files', 'Name only the folder that the app writes to.');
  }
  return paths.sort();
}

async function readLoneFile(path: string, name: string, bytes: number): Promise<FileContent> {
  if (bytes > MAX_JSON_BYTES) throw unreadable(path, 'it is larger than 64 MiB', 'Test on a smaller set of data.');
  const { text, document } = await readJsonFile(path);
  if (document !== undefined || text.trim() === '') return { tables: jsonTables(document ?? [], name) };
  throw unreadable(
    path,
    'it is neither JSON nor JSON lines',
    'If the app left it half written, make it write a new file and rename that. To watch another kind of file, name its folder.',
  );
}
