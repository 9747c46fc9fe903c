import type { State } from './declarations.js';
import { withExperiments } from './open.js';

export const handle = ({ id, off }: { id: string; off: boolean }): Promise<State> =>
  withExperiments((experiments) => experiments.watch(id, !off));
