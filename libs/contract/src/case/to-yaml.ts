import { isAbsolute, relative, resolve } from 'node:path';
import { mapStrings, type CaseSource } from './source.js';
import { locatorOf } from './stores.js';

/** A case as a YAML file, to be saved in `folder`. */
export async function caseAsYaml({ input, folder: from }: CaseSource, folder = from): Promise<string> {
  const { compactYaml } = await import('./compact-yaml.js');
  const move = (path: string): string =>
    path.startsWith('{') || isAbsolute(path) ? path : relative(folder, resolve(from, path)) || '.';
  const moved = {
    ...input,
    app: { ...input.app, cwd: move(String(input.app.cwd ?? '.')).replace(/^\.$/, '') || undefined },
    state: mapStrings(input.state, (text, key) => (locatorOf(key) === 'path' ? move(text) : text)),
  };
  return compactYaml(moved);
}
