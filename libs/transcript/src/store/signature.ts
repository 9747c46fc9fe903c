import { realpathSync, statSync } from 'node:fs';
import { StoreUnavailable } from '../errors.js';

/** What `stat` says of a store. It takes no lock. */
export interface Signature {
  /** Changes when another file takes the store's place. */
  file: string;
  /** Changes with a write. Absent just after one, when a second write could still get the same timestamp. */
  settled?: string;
  bytes: number;
  hasLog: boolean;
}

/** The tick of the coarsest file system clock. */
const SETTLE_MS = 2000;

export function signatureOf(path: string): Signature {
  const store = statSync(path, { throwIfNoEntry: false });
  if (!store) throw new StoreUnavailable('missing', path);
  if (!store.isFile()) throw new StoreUnavailable('foreign', path);
  const log = statSync(`${realpathSync.native(path)}-wal`, { throwIfNoEntry: false });
  // Our own connections leave an empty log behind.
  const times = [store.mtimeMs, store.ctimeMs, log?.size ? log.mtimeMs : 0];
  const file = `${store.dev}:${store.ino}`;
  const isSettled = Date.now() - Math.max(...times) > SETTLE_MS;
  return {
    file,
    settled: isSettled ? [file, store.size, log?.size ?? 0, ...times].join() : undefined,
    bytes: store.size,
    hasLog: Boolean(log?.size),
  };
}
