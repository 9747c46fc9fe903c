import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { OnceoverError, parseCase, type CaseSource } from '@onceover/contract';
import { anchored, isFolder, realPath, replaceFolder } from '../paths.js';
import { commitOf, repositoryOf } from '../source/git.js';
import { checkOut } from './checkout.js';

export interface Setting {
  source: CaseSource;
  /** The folder that a folder target stands in for. The default is the app's own. */
  project?: string;
  /** Where a target's relative path starts. */
  cwd: string;
  /** Gives a new folder that the caller will remove. */
  temporaryFolder(): string;
}

/** One side of a comparison. */
export interface Target {
  /** Equal for two targets that are the same app. */
  label: string;
  open(): Promise<CaseSource>;
}

/** The case, against an app that is already running. */
export function sourceAtUrl(url: string, { input, folder }: CaseSource): CaseSource {
  if (JSON.stringify(input.state).includes('{data}'))
    throw new OnceoverError(
      'bad_target',
      `The case reads its state under {data}, which the app at ${url} does not have. Name its database, with {port} to tell the two apart, or read it with http:.`,
    );
  const { ready, ready_timeout, reset, cwd, env } = input.app;
  const source = { input: { ...input, app: { url, ready, ready_timeout, reset, cwd, env } }, folder };
  parseCase(source.input);
  return source;
}

function atUrl(url: string, source: CaseSource): Target {
  const moved = sourceAtUrl(url, source);
  return { label: new URL(url).href, open: async () => moved };
}

/** `typed` is a URL, a folder or a Git revision. Without it, the target is the case as it stands. */
export async function findTarget(typed: string | undefined, setting: Setting): Promise<Target> {
  const { source, cwd } = setting;
  const input = anchored(source);
  const appFolder = String(input.app.cwd);
  if (typed === undefined) return { label: input.app.url?.toString() ?? appFolder, open: async () => source };
  if (/^https?:\/\//i.test(typed)) return atUrl(typed, source);
  if (!input.app.start)
    throw new OnceoverError('bad_target', `The case has no app.start, so it cannot start "${typed}". Give a URL.`);

  const movedTo = (from: string, to: string): CaseSource => {
    const moved = replaceFolder(input, from, to);
    if (from !== to && JSON.stringify(moved) === JSON.stringify(input))
      throw new OnceoverError('bad_target', `The case names nothing in ${from}. Mend --project or app.cwd.`);
    return { input: moved, folder: source.folder };
  };
  const project = setting.project ?? appFolder;
  const root = await repositoryOf(project).then(
    (repository) => repository.root,
    () => undefined,
  );
  if (isFolder(resolve(cwd, typed))) {
    const folder = realPath(resolve(cwd, typed));
    const isWholeCopy =
      root && !setting.project && existsSync(join(folder, '.git')) && isFolder(join(folder, relative(root, project)));
    const moved = movedTo(isWholeCopy ? root : project, folder);
    return { label: folder, open: async () => moved };
  }
  const commit = root && (await commitOf(root, typed));
  if (!commit)
    throw new OnceoverError(
      'bad_target',
      `"${typed}" is not a URL or a folder, and ${root ? `no revision of ${root}` : `${project} is not in a Git repository`}. A shallow clone may need "git fetch --unshallow".`,
    );
  return {
    label: `commit ${commit.slice(0, 12)}`,
    async open() {
      const folder = join(setting.temporaryFolder(), 'tree');
      await checkOut(root, commit, folder);
      return movedTo(root, folder);
    },
  };
}
