import { EventEmitter, once } from 'node:events';
import { fstatSync, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CaseError } from '@onceover/contract';
import { watch } from 'chokidar';
import { shortPath } from '../cases/find.js';
import { tryLoad } from '../cases/validate.js';
import type { Context } from '../operation.js';

const NOT_SOURCE =
  /^(node_modules|__pycache__|\.(git|nx|next|cache|venv)|venv)$|\.(log|pyc|swp|db|sqlite3?)$|-(wal|shm|journal)$|~$/;
/** An editor's save is several events. */
const SAVE_MS = 15;
/** How long the last events of an app's own writes may take to arrive. */
const TRAILING_MS = 150;

export interface Watched {
  /** The files and folders that the user named. */
  named: string[];
  files(): string[];
  /** What Onceover itself writes. */
  ownFiles: string[];
  context: Context;
  run(): Promise<unknown>;
  /** Makes the next run quicker. */
  prepare(): Promise<void>;
}

/** A case file, its app's folder, and any file that its start command names. */
async function sourcesOf(file: string): Promise<string[]> {
  const loaded = await tryLoad(file);
  if (loaded instanceof CaseError) return [resolve(file)];
  const cwd = resolve(loaded.folder, loaded.app.cwd);
  const paths = [resolve(file), cwd];
  for (const path of (loaded.app.start ?? []).map((word) => resolve(cwd, word)))
    if ((await stat(path).catch(() => undefined))?.isFile()) paths.push(path);
  return paths;
}

/** Our own output may be redirected into a watched folder. */
const isOutput = ({ dev, ino }: Stats): boolean =>
  [1, 2].map((descriptor) => fstatSync(descriptor)).some((output) => output.dev === dev && output.ino === ino);

/** Runs now and after every change, until the context is aborted. */
export async function runOnChange({
  named,
  files,
  ownFiles,
  context: { signal, emit },
  run,
  prepare,
}: Watched): Promise<never> {
  const sources = async (): Promise<string[]> => [
    ...new Set([...named, ...(await Promise.all(files().map(sourcesOf))).flat()]),
  ];
  /** The first event of each path since the run began. */
  const changed = new Map<string, string>();
  const changes = new EventEmitter();
  const ignored = (path: string, stats?: Stats): boolean =>
    NOT_SOURCE.test(basename(path)) || ownFiles.includes(path) || Boolean(stats && isOutput(stats));
  const watcher = watch(await sources(), {
    ignored,
    ignoreInitial: true,
    followSymlinks: false,
    ignorePermissionErrors: true,
  });
  watcher.on('all', (event, path) => {
    if (!changed.has(path)) changed.set(path, event);
    changes.emit('change');
  });
  watcher.on('error', (error) => emit({ event: 'notice', text: `Some files cannot be watched: ${String(error)}` }));

  try {
    const seen = new Set<string>();
    for (;;) {
      changed.clear();
      await run();
      await prepare();
      const paths = await sources();
      watcher.add(paths);
      if (changed.size > 0) await sleep(TRAILING_MS);
      // A change during a run earns another. The app writing in its own folder shows as the same files again, or new ones.
      const isEdit = ([path, event]: [string, string]): boolean =>
        seen.size === 0 || (event === 'change' && (!seen.has(path) || files().some((file) => resolve(file) === path)));
      const wasEdited = [...changed].some(isEdit);
      for (const path of changed.keys()) seen.add(path);
      if (wasEdited) continue;
      seen.clear();
      emit({ event: 'watching', paths: paths.map(shortPath) });
      await once(changes, 'change', { signal });
      await sleep(SAVE_MS);
    }
  } finally {
    await watcher.close();
  }
}
