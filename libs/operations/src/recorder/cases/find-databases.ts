import { open, stat } from 'node:fs/promises';
import { glob } from 'tinyglobby';

const HEADER = 'SQLite format 3\0';
const NOT_DATA = ['**/{node_modules,.git,.venv,venv,__pycache__}/**'];

async function isDatabase(path: string): Promise<boolean> {
  const file = await open(path);
  try {
    return (await file.read(Buffer.alloc(HEADER.length))).buffer.toString('latin1') === HEADER;
  } finally {
    await file.close();
  }
}

/** The SQLite files below a folder that were written after a time, whatever they are called. */
export async function databasesWritten(folder: string, since: number): Promise<string[]> {
  const found = new Set<string>();
  for (const path of await glob('**', {
    cwd: folder,
    dot: true,
    absolute: true,
    ignore: NOT_DATA,
    followSymbolicLinks: false,
  })) {
    const database = path.replace(/-wal$/, '');
    const stats = await stat(path).catch(() => undefined);
    if (stats && stats.size > 0 && stats.mtimeMs > since && (await isDatabase(database).catch(() => false)))
      found.add(database);
  }
  return [...found].sort();
}
