import { EventEmitter, once } from 'node:events';
import { statSync } from 'node:fs';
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

export interface Watched {
  files: string[];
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
  const isFile = (path: string): boolean =>
    path.length < 255 && Boolean(statSync(path, { throwIfNoEntry: false })?.isFile());
  return [resolve(file), cwd, ...(loaded.app.start ?? []).map((word) => resolve(cwd, word)).filter(isFile)];
}

/** Runs now and after every change, until the context is aborted. */
export async function runOnChange({
  files,
  ownFiles,
  context: { signal, emit },
  run,
  prepare,
}: Watched): Promise<never> {
  const sources = async (): Promise<string[]> => [...new Set((await Promise.all(files.map(sourcesOf))).flat())];
  const changed = new Set<string>();
  const changes = new EventEmitter();
  const ignored = (path: string): boolean => NOT_SOURCE.test(basename(path)) || ownFiles.includes(path);
  const watcher = watch(await sources(), {
    ignored,
    ignoreInitial: true,
    followSymlinks: false,
    ignorePermissionErrors: true,
  });
  watcher.on('all', (_, path) => changed.add(path) && changes.emit('change'));
  watcher.on('error', (error) => emit({ event: 'notice', text: `Some files cannot be watched: ${String(error)}` }));

  try {
    for (let wasUnprompted = false; ;) {
      changed.clear();
      await run();
      await prepare();
      const paths = await sources();
      watcher.add(paths);
      // An edit during a run earns one more run. Changes during that one too are the app writing into its own folder.
      wasUnprompted = changed.size > 0 && !wasUnprompted;
      if (wasUnprompted) continue;
      emit({ event: 'watching', paths: paths.map(shortPath) });
      await once(changes, 'change', { signal });
      await sleep(SAVE_MS);
    }
  } finally {
    await watcher.close();
  }
}
