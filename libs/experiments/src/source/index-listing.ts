import { statSync } from 'node:fs';
import { join } from 'node:path';
import { git, repositoryOf, type Repository } from './git.js';

/** Some file systems keep times this coarsely, so a younger file could change again and keep its stamp. */
const SETTLED_MS = 2000;

export interface IndexListing {
  repository: Repository;
  /** The output of `git ls-files --stage -v`. */
  entries: string;
}

let latest: (IndexListing & { stamp: string }) | undefined;

/** Only for the top folder of a plain repository, where it is certain which files Git would read. */
function stampOf(folder: string): string | undefined {
  try {
    const files = ['index', 'config'].map((name) => statSync(join(folder, '.git', name)));
    if (files.some(({ ctimeMs }) => Date.now() - ctimeMs < SETTLED_MS)) return undefined;
    return JSON.stringify([folder, files.map(({ ino, size, ctimeMs }) => [ino, size, ctimeMs])]);
  } catch {
    return undefined;
  }
}

/** Starting Git is most of a fingerprint's cost, so a long-lived process keeps the listing of an unchanged index. */
export async function listIndex(folder: string): Promise<IndexListing> {
  const stamp = stampOf(folder);
  if (stamp && latest?.stamp === stamp) return latest;
  const listing = git(folder, ['ls-files', '-z', '--stage', '-v', '--full-name']);
  // Outside a repository both fail, and the first error is the clearer.
  listing.catch(() => {});
  const found = { repository: await repositoryOf(folder), entries: await listing };
  if (stamp && found.repository.root === folder) latest = { ...found, stamp };
  return found;
}
