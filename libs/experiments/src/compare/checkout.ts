import { existsSync } from 'node:fs';
import { mkdir, rm, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { asText, git, records } from '../source/git.js';

const DEPENDENCIES = ['node_modules', '.venv', 'venv', 'vendor'];

/** Writes a commit's files into `target`. The repository's tree, index and list of worktrees are left as they are. */
export async function checkOut(root: string, commit: string, target: string): Promise<void> {
  const env = { GIT_INDEX_FILE: `${target}.onceover-index` };
  const inOwnIndex = (...args: string[]): Promise<string> =>
    git(root, ['-c', 'core.splitIndex=false', '-c', 'core.sparseCheckout=false', ...args], { env });
  await mkdir(target, { recursive: true });
  await inOwnIndex('read-tree', commit);
  await inOwnIndex('checkout-index', '--all', `--prefix=${target}/`);
  const entries = records(await inOwnIndex('ls-files', '-z', '--stage'));
  await rm(env.GIT_INDEX_FILE);
  for (const entry of entries) {
    const [, id, path] = /^160000 (\w+) \d\t(.*)$/s.exec(asText(entry)) ?? [];
    if (path && existsSync(join(root, path, '.git'))) await checkOut(join(root, path), id!, join(target, path));
  }

  // No commit holds the installed dependencies, so those of the working tree are lent.
  const ignored = await git(root, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  for (const path of records(ignored).map((name) => asText(name).replace(/\/$/, ''))) {
    const link = join(target, path);
    if (DEPENDENCIES.includes(basename(path)) && existsSync(dirname(link)) && !existsSync(link))
      await symlink(join(root, path), link);
  }
}
