import { existsSync, readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join, parse } from 'node:path';
import { messageOf, OnceoverError } from '@onceover/contract';
import { writeOutput } from '../../formats/write-output.js';

/** A page chooses the name, and a case would fill in its braces. */
const safe = (name: string): string => name.replace(/^\.+$|^$|[/\\{}:\p{Cc}]/gu, '_');

/** Copies of the files that the user uploaded, in a folder beside the case. A page never tells where they came from. */
export class Uploads {
  readonly #folder: string;
  readonly #stem: string;
  readonly #files = new Map<string, Buffer | undefined>();

  constructor(casePath: string) {
    const { dir, name } = parse(casePath);
    this.#folder = dir;
    this.#stem = `${safe(name)}-uploads`;
  }

  /** Gives the path for the case. The app sees the name, so a different file of the same name gets another folder. */
  add(name: string, bytes: Buffer | undefined): string {
    for (let count = 1; ; count++) {
      const path = [this.#stem, ...(count > 1 ? [count] : []), safe(name)].join('/');
      if (!this.#isFree(path, bytes)) continue;
      this.#files.set(path, bytes);
      return path;
    }
  }

  /** Gives the paths whose bytes never came. */
  async save(): Promise<string[]> {
    for (const [path, bytes] of this.#files) {
      const file = join(this.#folder, path);
      try {
        await mkdir(dirname(file), { recursive: true });
      } catch (error) {
        throw new OnceoverError('unwritable', `Cannot write ${file} (${messageOf(error)}). Name another case file.`);
      }
      if (bytes) await writeOutput(file, bytes);
    }
    return [...this.#files].flatMap(([path, bytes]) => (bytes ? [] : [path]));
  }

  #isFree(path: string, bytes: Buffer | undefined): boolean {
    const file = join(this.#folder, path);
    if (!this.#files.has(path) && !existsSync(file)) return true;
    const held = this.#files.has(path) ? this.#files.get(path) : readFileSync(file);
    return held !== undefined && bytes !== undefined && held.equals(bytes);
  }
}
