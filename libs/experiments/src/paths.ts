import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { literally, locatorOf, mapStrings, OnceoverError, parseCase, type CaseSource } from '@onceover/contract';

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith('../') && !isAbsolute(way);
}

/** A path with the links in it followed, as far as it exists. */
export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return join(realPath(dirname(path)), basename(path));
  }
}

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

export function projectFolder(path: string): string {
  if (isFolder(path)) return realPath(resolve(path));
  throw new OnceoverError('no_folder', `${path} is not a folder. Name the one that holds the app's source.`);
}

/** Rewrites each mention of a folder, alone or at the start of a path. */
export function replaceFolder<Value>(value: Value, folder: string, replacement: string): Value {
  const mention = new RegExp(`(?<![\\w}.-])${literally(folder)}(?![\\w.-])`, 'g');
  return mapStrings(value, (text) => text.replace(mention, () => replacement));
}

/** A path of a case, from the root. One that starts with a placeholder is known only in a run. */
export const wholePath = (folder: string, path: string): string =>
  path.startsWith('{') ? path : realPath(resolve(folder, path));

/** The same case with whole paths, and its commands split into words, so that it means the same in any folder. */
export function anchored({ input, folder }: CaseSource): CaseSource['input'] {
  const { app, state } = parseCase(input, { folder });
  // The file itself may be a link that matters, as an interpreter in a virtual environment is.
  const direct = <Value>(words: Value): Value =>
    mapStrings(words, (word) =>
      isAbsolute(word) && existsSync(word) ? join(realPath(dirname(word)), basename(word)) : word,
    );
  return {
    ...input,
    app: {
      ...input.app,
      ...(app.start && { start: direct(app.start) }),
      ...(app.setup.length > 0 && { setup: direct(app.setup) }),
      ...(app.workers.length > 0 && { workers: direct(app.workers) }),
      ...(app.reset && 'run' in app.reset && { reset: app.reset }),
      cwd: wholePath(folder, app.cwd),
    },
    state: mapStrings(state, (text, key) => (locatorOf(key) === 'path' ? wholePath(folder, text) : text)),
  };
}
