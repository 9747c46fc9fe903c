import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import Sqlite, { type Database } from 'better-sqlite3';
import { closing } from './connection.js';
import { fileSignature, type FileSignature } from './file-signature.js';

const COPY_SCRIPT = `
  const [from, to] = process.argv.slice(1);
  for (const suffix of ['-journal', '']) require('node:fs').copyFileSync(from + suffix, to + suffix);`;

/**
 * An app killed in mid-commit leaves a journal that only a writer can roll back. Recovering the real file is the
 * app's business, so this recovers a copy. Gives undefined if the app got there first.
 */
export async function withRecoveredCopy<T>(
  { path, text }: FileSignature,
  scratch: string,
  use: (database: Database) => T,
): Promise<T | undefined> {
  const folder = await mkdtemp(join(scratch, 'recovery-'));
  const copy = join(folder, 'copy.db');
  const isStillHot = (): boolean => existsSync(`${path}-journal`) && fileSignature(path)?.text === text;
  try {
    // Another process makes the copy, because closing the file here would drop this process's locks on it.
    await promisify(execFile)(process.execPath, ['-e', COPY_SCRIPT, path, copy], {
      env: { ...process.env, NODE_OPTIONS: '' },
    }).catch((error: unknown) => {
      if (isStillHot()) throw error;
    });
    return isStillHot() ? closing(new Sqlite(copy, { fileMustExist: true }), use) : undefined;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
