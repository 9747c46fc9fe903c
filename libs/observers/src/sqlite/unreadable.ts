import { messageOf, OnceoverError } from '@onceover/contract';
import { codeOf } from '../error-code.js';

export const unreadable = (path: string, cause: string, mend: string): OnceoverError =>
  new OnceoverError('store_unreadable', `Cannot read the SQLite database ${path}: ${cause}. ${mend}`);

export const BUSY_LIMIT_MS = 5000;
export const BUSY_RETRY_MS = 4;

export const isBusy = (code: string): boolean => /^SQLITE_(BUSY|PROTOCOL|READONLY_RECOVERY)/.test(code);

export const stayedLocked = (path: string): OnceoverError =>
  unreadable(
    path,
    `it stayed locked for ${BUSY_LIMIT_MS / 1000} s`,
    'Look for a transaction that the app leaves open, or for locking_mode = EXCLUSIVE.',
  );

/** Any failure to read, as a cause and a mend. */
export function explainFailure(path: string, error: unknown): OnceoverError {
  return error instanceof OnceoverError ? error : unreadable(path, messageOf(error), mendFor(codeOf(error)));
}

function mendFor(code: string): string {
  if (code === 'SQLITE_NOTADB') return "Give the path of the app's SQLite file, which must not be encrypted.";
  if (/^(SQLITE_CORRUPT|ERR_OUT_OF_RANGE)/.test(code))
    return 'Run PRAGMA integrity_check on it, or start from fresh data.';
  if (code === 'ENOSPC') return 'Make room for two copies of it in the temporary folder.';
  return "Check that the path names the app's SQLite file, and that you may read it and its folder.";
}
