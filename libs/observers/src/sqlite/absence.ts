import { existsSync, readdirSync } from 'node:fs';
import { dirname } from 'node:path';

export const isSqliteName = (name: string, neighbours: string[]): boolean =>
  /\.(db3?|s3db|sqlite3?)$/i.test(name) || neighbours.includes(`${name}-wal`);

/** Says that the file is missing, and what it may have been mistaken for. */
export function describeAbsence(path: string): string | undefined {
  if (existsSync(path)) return undefined;
  const missing = `There is no SQLite database at ${path}`;
  let names: string[];
  try {
    names = readdirSync(dirname(path));
  } catch {
    return `${missing}, and its folder does not exist or cannot be read.`;
  }
  // Names are all there is to go by: opening a neighbour could drop a lock that this process holds on it.
  const likely = names.filter((name) => isSqliteName(name, names));
  return likely.length > 0 ? `${missing}, but its folder has ${likely.sort().join(', ')}.` : `${missing}.`;
}
