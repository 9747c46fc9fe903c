import { chmodSync, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const OWNER_FOLDER = 0o700;
const OWNER_FILE = 0o600;

/** Creates the file and its folders if they are missing. SQLite gives -wal and -shm the mode of this file. */
export function createOwnerOnly(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: OWNER_FOLDER });
  // Never open a file that exists: closing it would drop the locks of this process's other connections.
  if (!existsSync(path)) writeFileSync(path, '', { flag: 'a', mode: OWNER_FILE });
}

/** Takes back access that a copy or a restore gave to others. */
export function restrictToOwner(path: string): void {
  for (const file of [path, `${path}-wal`, `${path}-shm`]) {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats && (stats.mode & 0o077) !== 0) chmodSync(file, stats.mode & OWNER_FILE);
  }
}
