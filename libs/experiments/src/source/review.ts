import { createRedactor } from '@onceover/redact';
import { asText, commitOf, git, records } from './git.js';

const MAX_DIFF_BYTES = 64 * 1024;
const MAX_NAMES = 100;
const SECRET_FILES = ['.env', '.env.*', '*.env', '*.pem', '*.key'].map((name) => `:(exclude,glob)**/${name}`);

/** The source of one run, for a person to review. */
export interface SourceReview {
  /** Null in a repository with no commit, as are `base` and `diff`. */
  head: string | null;
  /** The commit that the diff starts from. */
  base: string | null;
  diff: string | null;
  truncated: boolean;
  untracked: string[];
}

/** `since` is the commit at which the failure was reproduced, so that a repair shows even once it is committed. */
export async function reviewSource(folder: string, since?: string | null): Promise<SourceReview> {
  const [head = null, names] = await Promise.all([
    commitOf(folder, 'HEAD'),
    git(folder, ['ls-files', '-z', '--others', '--exclude-standard']).then(records),
  ]);
  const base = (since && since !== head && (await commitOf(folder, since))) || head;
  const untracked = names.slice(0, MAX_NAMES).map(asText);
  if (!base) return { head, base, diff: null, truncated: names.length > MAX_NAMES, untracked };

  const options = ['--patch', '--no-color', '--no-ext-diff', '--no-textconv', '--relative'];
  const patch = await git(folder, ['diff-index', ...options, base, '--', '.', ...SECRET_FILES], {
    maxBytes: MAX_DIFF_BYTES,
  });
  const isCut = patch.length >= MAX_DIFF_BYTES;
  // Half a line might hold half a secret, which would not be recognised.
  const diff = createRedactor().text(asText(isCut ? patch.slice(0, patch.lastIndexOf('\n') + 1) : patch));
  return { head, base, diff, truncated: isCut || names.length > MAX_NAMES, untracked };
}
