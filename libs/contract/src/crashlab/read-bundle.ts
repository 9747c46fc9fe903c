import { parseJson } from '../json.js';
import { crashLabKind } from './detect.js';
import type { CrashLabBundle } from './translate.js';

/** Checks the digests of a CrashLab bundle. Undefined for any other text. */
export async function readCrashLabBundle(text: string, file: string): Promise<CrashLabBundle | undefined> {
  if (crashLabKind(parseJson(text)) !== 'bundle') return undefined;
  const { readBundle } = await import('./translate.js');
  return readBundle(text, file);
}
