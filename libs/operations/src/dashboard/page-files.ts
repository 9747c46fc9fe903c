import { readdir, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { OnceoverError } from '@onceover/contract';

const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };

export type PageFiles = Map<string, { type: string; content: Buffer }>;

export function notBuilt(): never {
  throw new OnceoverError('not_built', 'The dashboard\'s page has not been built. Run "npm run build:apps".');
}

/** Read once, so that no request names a path on disk. */
export async function readPageFiles(folder = ''): Promise<PageFiles> {
  const files: PageFiles = new Map();
  for (const name of await readdir(folder).catch(() => [])) {
    const type = TYPES[extname(name)];
    const path = name === 'index.html' ? '/' : `/${name}`;
    if (type) files.set(path, { type: `${type}; charset=utf-8`, content: await readFile(join(folder, name)) });
  }
  return files.has('/') ? files : notBuilt();
}
