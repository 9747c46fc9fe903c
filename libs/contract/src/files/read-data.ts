import type { FileKind } from './file-kind.js';
import { parseJsonText } from './json-text.js';
import { readText } from './read-text.js';

export const readJson = async (file: string, kind: FileKind): Promise<unknown> =>
  parseJsonText(await readText(file, kind), file, kind);

/** JSON gets its own parser, which is many times as fast. */
export async function readJsonOrYaml(file: string, kind: FileKind): Promise<unknown> {
  const text = await readText(file, kind);
  if (/^\s*\{\s*"/.test(text) || /\.json$/i.test(file)) return parseJsonText(text, file, kind);
  const { parseYamlText } = await import('./yaml-text.js');
  return parseYamlText(text, file, kind).toValue();
}
