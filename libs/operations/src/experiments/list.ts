import { resolve } from 'node:path';
import type { Context } from '../operation.js';
import type { State } from './declarations.js';
import { withExperiments } from './open.js';

export async function handle(
  { limit, watched, touching }: { limit: number; watched: boolean; touching?: string[] },
  { cwd }: Context,
): Promise<{ experiments: State[] }> {
  const options = { limit, watched, touching: touching?.map((path) => resolve(cwd, path)) };
  return { experiments: await withExperiments((experiments) => experiments.list(options)) };
}
