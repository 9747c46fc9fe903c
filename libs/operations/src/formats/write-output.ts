import { randomUUID } from 'node:crypto';
import { access, chmod, constants, mkdir, readdir, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, OnceoverError } from '@onceover/contract';

const DRAFT = /^\.onceover-(\d+)-[\da-f-]{36}\.tmp$/;

export interface Writing {
  /** The file's permissions. By default those of the file that it replaces. */
  mode?: number;
  mayReplace?: boolean;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

async function removeAbandonedDrafts(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const writer = DRAFT.exec(name)?.[1];
    if (writer && !isRunning(Number(writer))) await rm(join(folder, name), { force: true });
  }
}

async function replaceWhole(file: string, content: string | Buffer, mode?: number): Promise<void> {
  const folder = dirname(file);
  await mkdir(folder, { recursive: true });
  // They may be another user's.
  await removeAbandonedDrafts(folder).catch(() => {});
  const draft = join(folder, `.onceover-${process.pid}-${randomUUID()}.tmp`);
  try {
    await writeFile(draft, content, { mode, flush: true });
    if (mode !== undefined) await chmod(draft, mode);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

/** After a kill or on a full disk, the file holds what it held before or all of the content, and never a part. */
export async function writeOutput(
  file: string,
  content: string | Buffer,
  { mode, mayReplace = true }: Writing = {},
): Promise<void> {
  try {
    const present = await stat(file).catch(() => undefined);
    if (!present) return await replaceWhole(file, content, mode);
    if (!mayReplace) throw new Error('it exists');
    // A pipe or a device, such as /dev/stdout, is written to and never replaced.
    if (!present.isFile() || /^\/(?:dev\/(?:std|fd\/)|proc\/)/.test(file)) return await writeFile(file, content);
    await access(file, constants.W_OK);
    await replaceWhole(await realpath(file), content, mode ?? present.mode & 0o777);
  } catch (error) {
    throw new OnceoverError('unwritable', `${file} could not be written (${messageOf(error)}). Name another file.`);
  }
}
