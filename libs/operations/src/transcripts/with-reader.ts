import { resolve } from 'node:path';
import { OnceoverError } from '@onceover/contract';
import { createRedactor } from '@onceover/redact';
import {
  defaultHome,
  findProfiles,
  profileHome,
  StoreUnavailable,
  TranscriptError,
  TranscriptReader,
} from '@onceover/transcript';
import type { Context } from '../operation.js';

export interface HomeInput {
  hermesHome?: string;
  profile?: string;
}

const KEPT_READERS = 8;
/** A shell that stays running keeps its readers, and with them the last good pages. */
const readers = new Map<string, TranscriptReader>();

function readerOf(home: string, isMasked: boolean): TranscriptReader {
  const key = `${isMasked} ${home}`;
  if (!readers.has(key))
    readers.set(key, new TranscriptReader({ home, mask: isMasked ? createRedactor().text : undefined }));
  if (readers.size > KEPT_READERS) readers.delete(readers.keys().next().value!);
  return readers.get(key)!;
}

/** Only the person at the terminal reads a transcript unmasked. */
export async function withReader<Result>(
  { hermesHome, profile, masked }: HomeInput & { masked?: boolean },
  { cwd, caller }: Context,
  work: (reader: TranscriptReader) => Promise<Result>,
): Promise<Result> {
  const named = hermesHome === undefined ? defaultHome() : resolve(cwd, hermesHome);
  try {
    const home = profile === undefined ? named : profileHome(named, profile);
    return await work(readerOf(home, masked || caller !== 'person'));
  } catch (error) {
    if (!(error instanceof TranscriptError)) throw error;
    if (!(error instanceof StoreUnavailable)) throw new OnceoverError(error.code, error.message);
    const profiles = error.reason === 'missing' ? findProfiles(named).map(({ name }) => name) : [];
    const hint = profiles.length > 0 ? ` These profiles have a store: ${profiles.join(', ')}.` : '';
    throw new OnceoverError(error.code, `Transcript unavailable (${error.reason}): ${error.message}${hint}`);
  }
}
