import { realpathSync, statSync } from 'node:fs';

/** What `stat` says of a database and its write-ahead log. It takes no lock and opens nothing. */
export interface FileSignature {
  /** With links resolved, since SQLite keeps its log and journal beside the real file. */
  path: string;
  text: string;
  logBytes: number;
  /** The last write is so recent that another could get the same timestamp. Git calls such a file racy. */
  racy: boolean;
}

const CLOCK_TICK_MS = 20;
const COARSE_CLOCK_TICK_MS = 2000;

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
    text: files.map((file) => [file.dev, file.ino, file.size, file.mtimeNs].join()).join(' '),
    logBytes: Number(log?.size ?? 0),
    racy: files.some(({ mtimeNs, mtimeMs }) => {
      const tick = mtimeNs % 1_000_000_000n === 0n ? COARSE_CLOCK_TICK_MS : CLOCK_TICK_MS;
      return now - Number(mtimeMs) <= tick;
    }),
  };
}
