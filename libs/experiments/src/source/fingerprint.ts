import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readlinkSync, type Stats } from 'node:fs';
import { join, relative } from 'node:path';
import { asBytes, asText, git, pathIn, records, type Repository } from './git.js';
import { listIndex, type IndexListing } from './index-listing.js';

/** Entries that `git status` does not speak for: submodules, and files marked assume-unchanged or skip-worktree. */
const UNVOUCHED = /\0(?:H 160000|[^H] \d+) \w+ \d\t([^\0]*)/g;

const entry = (mode: string, id: string, path: string): string => `H ${mode} ${id} 0\t${path}\0`;

const quoted = (path: string): string =>
  `"${path.replace(/[^ !#-[\]-~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}"\n`;

export function statsOf(path: Buffer): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** The index entries that these paths would get if they were added now. A path that is gone gets an empty one. */
async function presentEntries({ root, algorithm }: Repository, paths: Set<string>): Promise<Map<string, string>> {
  const entries = new Map<string, string>();
  const files: [path: string, mode: string][] = [];
  for (const path of paths) {
    const stats = statsOf(pathIn(root, path));
    entries.set(path, '');
    if (stats?.isFile()) files.push([path, stats.mode & 0o100 ? '100755' : '100644']);
    else if (stats?.isSymbolicLink()) {
      const target = readlinkSync(pathIn(root, path), 'buffer');
      const id = createHash(algorithm).update(`blob ${target.length}\0`).update(target).digest('hex');
      entries.set(path, entry('120000', id, path));
    } else if (stats && existsSync(pathIn(root, `${path}/.git`)))
      entries.set(path, entry('160000', await fingerprint(join(root, asText(path))), path));
  }
  if (files.length === 0) return entries;
  const input = files.map(([path]) => quoted(path)).join('');
  const ids = (await git(root, ['hash-object', '--stdin-paths'], { input })).split('\n');
  files.forEach(([path, mode], index) => entries.set(path, entry(mode, ids[index]!, path)));
  return entries;
}

const pathAt = (listing: string, start: number): string =>
  listing.slice(listing.indexOf('\t', start) + 1, listing.indexOf('\0', start));

/** Where the first entry that is not before `path` starts. The listing is sorted, and too long to be worth splitting. */
function seek(listing: string, path: string, from: number): number {
  let [low, high] = [from, listing.length];
  while (low < high) {
    const start = listing.lastIndexOf('\0', ((low + high) >>> 1) - 1) + 1;
    if (pathAt(listing, start) < path) low = listing.indexOf('\0', start) + 1;
    else high = start;
  }
  return low;
}

/**
 * A digest of the names, contents and modes of a folder's tracked and unignored files, as they are on disk. Staging and
 * committing leave it as it is. Git's index supplies the hash of each unchanged file, so only changed ones are read.
 */
export async function fingerprint(folder: string, leftOut: string[] = []): Promise<string> {
  const [{ repository, entries: index }, status] = await Promise.allSettled([
    listIndex(folder),
    git(folder, ['status', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=all', '--', '.']),
  ]).then((all) => {
    const values = all.map((one) => {
      if (one.status === 'rejected') throw one.reason;
      return one.value;
    });
    return values as [IndexListing, string];
  });
  const listing = `\0${index}`;
  const changed = records(status).filter((line) => line[1] !== ' ');
  const suspects = new Set(changed.map((line) => line.slice(3).replace(/\/$/, '')));
  for (const [, path] of listing.matchAll(UNVOUCHED)) suspects.add(path!);
  const entries = await presentEntries(repository, suspects);
  for (const file of leftOut) entries.set(asBytes(relative(repository.root, join(folder, file))), '');

  const hash = createHash('sha256');
  let done = 1;
  for (const path of [...entries.keys()].sort()) {
    const start = seek(listing, path, done);
    hash.update(listing.slice(done, start), 'latin1').update(entries.get(path)!, 'latin1');
    // A file in conflict has several entries.
    for (done = start; done < listing.length && pathAt(listing, done) === path;) done = listing.indexOf('\0', done) + 1;
  }
  return hash.update(listing.slice(done), 'latin1').digest('hex');
}
