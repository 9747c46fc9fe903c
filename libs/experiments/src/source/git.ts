import { execFile } from 'node:child_process';
import { realpath } from 'node:fs/promises';
import { OnceoverError } from '@onceover/contract';

/** A repository's own settings must not hide an edit, nor start a program. */
const SETTINGS = ['core.fileMode=true', 'core.trustctime=true', 'core.checkStat=default', 'core.fsmonitor=false'];
/** Set while a Git hook runs, when they would point every command at the hook's repository. */
const LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY|\w+_PATHSPECS)$/;

export interface GitOptions {
  input?: string;
  env?: Record<string, string>;
  /** Output is cut here, and the command is ended. */
  maxBytes?: number;
}

/** Runs Git. Its output has one character for each byte, since a file's name need not be UTF-8. */
export function git(cwd: string, args: string[], { input, env, maxBytes }: GitOptions = {}): Promise<string> {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATION.test(name)));
  const argv = ['-C', cwd, '--no-optional-locks', ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args];
  const options = {
    env: { ...inherited, LC_ALL: 'C', ...env },
    encoding: 'latin1',
    maxBuffer: maxBytes ?? 2 ** 29,
  } as const;
  return new Promise((resolve, reject) => {
    const child = execFile('git', argv, options, (error, stdout, stderr) => {
      if (!error || (maxBytes && stdout.length >= maxBytes)) return resolve(stdout);
      const cause = asText(stderr).trim() || error.message;
      reject(
        error.code === 'ENOENT'
          ? new OnceoverError('no_git', 'Git was not found. Install it, and put it on PATH.')
          : new OnceoverError('git_failed', `"git ${args[0]}" failed in ${cwd}: ${cause}`),
      );
    });
    child.stdin!.on('error', () => {}).end(input, 'latin1');
  });
}

export const asText = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();
export const asBytes = (text: string): string => Buffer.from(text).toString('latin1');
export const pathIn = (folder: string, bytes: string): Buffer => Buffer.from(`${asBytes(folder)}/${bytes}`, 'latin1');
export const records = (output: string): string[] => output.split('\0').slice(0, -1);

export interface Repository {
  root: string;
  /** The hash that names its objects. */
  algorithm: string;
}

export async function repositoryOf(folder: string): Promise<Repository> {
  const output = await git(folder, ['rev-parse', '--show-object-format', '--show-toplevel']).catch(
    (error: OnceoverError) => {
      if (!/not a git repository/i.test(error.message)) throw error;
      const mend = 'Run "git init" there, or name the folder that holds the source.';
      throw new OnceoverError('not_a_repository', `${folder} is not in a Git repository. ${mend}`);
    },
  );
  const [algorithm, ...root] = asText(output).slice(0, -1).split('\n');
  return { root: await realpath(root.join('\n')), algorithm: algorithm! };
}

/** The commit that a revision names, if it names one. */
export const commitOf = (folder: string, revision: string): Promise<string | undefined> =>
  git(folder, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]).then(
    (output) => output.trim(),
    () => undefined,
  );
