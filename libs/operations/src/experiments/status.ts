import type { State } from './declarations.js';
import { withExperiments } from './open.js';

export const handle = ({ id }: { id: string }): Promise<State> =>
  withExperiments((experiments) => experiments.status(id));
