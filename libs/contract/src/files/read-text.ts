import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../errors.js';
import { refuser, tooLarge, type FileKind } from './file-kind.js';

/**
 * The one place where a user's file becomes text: UTF-8, or UTF-16 with a byte-order mark, as PowerShell writes.
 * With `lossy`, bytes that are neither become U+FFFD instead of an error.
 */
export async function readText(file: string, kind: FileKind, { lossy = false } = {}): Promise<string> {
  const refuse = refuser(kind, file);
  // A folder holds hundreds of small files, and each trip to the thread pool takes longer than reading one.
  const attempt = <Result>(read: (file: string) => Result): Result => {
    try {
      return read(file);
    } catch (error) {
      const isAbsent = (error as NodeJS.ErrnoException).code === 'ENOENT';
      return refuse(isAbsent ? 'no such file. Check the path.' : `cannot be read: ${messageOf(error)}`);
    }
  };
  const stats = attempt((path) => statSync(path));
  if (!stats.isFile()) refuse('is not a file. Check the path.');
  if (stats.size > kind.maxMiB * 2 ** 20) refuse(tooLarge(kind));
  const bytes = attempt((path) => readFileSync(path));
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  const text = legacyHookDecode(bytes);
  const damage = lossy ? -1 : text.search(isUtf8(bytes) ? /\0/ : /[\0\uFFFD]/);
  if (damage >= 0) refuser(kind, file, text)('is not UTF-8 text. Save it as UTF-8.', damage);
  return text;
}
