import { realpathSync, statSync } from 'node:fs';
import { isRacy, stampOf } from '../file-stamp.js';

/** What `stat` says of a database and its write-ahead log. It takes no lock and opens nothing. */
export interface FileSignature {
  /** With links resolved, since SQLite keeps its log and journal beside the real file. */
  path: string;
  text: string;
  logBytes: number;
  /** Another write could leave `text` the same. */
  racy: boolean;
}

/** Undefined when there is no such file. */
export function fileSignature(givenPath: string): FileSignature | undefined {
  const now = Date.now();
  const database = statSync(givenPath, { bigint: true, throwIfNoEntry: false });
  if (!database) return undefined;
  if (!database.isFile()) throw new Error(database.isDirectory() ? 'it is a folder' : 'it is not a regular file');
  const path = realpathSync.native(givenPath);
  const log = statSync(`${path}-wal`, { bigint: true, throwIfNoEntry: false });
  // An empty log comes and goes with connections, ours included.
  const files = log?.size ? [database, log] : [database];
  return {
    path,
    text: files.map(stampOf).join(' '),
    logBytes: Number(log?.size ?? 0),
    racy: files.some((file) => isRacy(file, now)),
  };
}
