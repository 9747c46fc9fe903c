import { readFileSync, statSync } from 'node:fs';
import { codeOf } from '../error-code.js';
import { fileSignature } from './file-signature.js';
import { isWriteLocked } from './write-lock.js';

const PROBE_EVERY_MS = 500;
const PROBES_IN_A_ROW = 6;

/** Gives a function that tells whether the app has reached a parking trigger. */
export function watchParking(path: string, token: Buffer, sideFile: 'wal' | 'journal'): () => boolean {
  let reached = false;
  let probedAt = performance.now();
  let lockedProbes = 0;
  let probedSignature: string | undefined;

  // A journal in memory, or a cache that never spills, hides the token. All that shows then is a write lock that is
  // held for seconds while nothing is written.
  const staysLocked = (): boolean => {
    if (performance.now() - probedAt < PROBE_EVERY_MS) return false;
    probedAt = performance.now();
    const signature = fileSignature(path)?.text;
    const wouldShowToken = sideFile === 'journal' && statSync(`${path}-journal`, { throwIfNoEntry: false });
    lockedProbes =
      signature === probedSignature && !wouldShowToken && isWriteLocked(path, sideFile) ? lockedProbes + 1 : 0;
    probedSignature = signature;
    return lockedProbes >= PROBES_IN_A_ROW;
  };

  return () => (reached ||= holds(`${path}-${sideFile}`, token) || staysLocked());
}

/** SQLite keeps no lock on a log or a journal, so closing one here drops none. */
function holds(file: string, token: Buffer): boolean {
  try {
    return readFileSync(file).includes(token);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return false;
    throw error;
  }
}
