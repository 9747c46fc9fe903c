import type { Context } from '../operation.js';
import type { Choice, Validated } from './declarations.js';
import { freeze } from './freeze.js';

export async function handle(choice: Choice, { cwd }: Context): Promise<Validated> {
  const { id, runs, plan } = await freeze(choice, cwd);
  return { campaign: id, runs, plan };
}
