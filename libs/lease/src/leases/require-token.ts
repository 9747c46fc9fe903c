import { LeaseError } from '../lease-error.js';
import type { Scope } from '../scope.js';
import type { Token } from '../shapes.js';
import { timeLeft } from './liveness.js';

/** The fence. Nothing that a process believes about its lease counts, only this check under the write lock. */
export async function requireToken({ state, now }: Scope, token: Token): Promise<void> {
  const isCurrent = token.role === state.role && token.owner === state.owner && token.epoch === state.epoch;
  if (isCurrent && timeLeft(state, await now()) > 0) return;
  const cause = isCurrent ? 'its lease has ended' : `"${state.role}" is at epoch ${state.epoch}, with another token`;
  throw new LeaseError(
    'fenced',
    `Epoch ${token.epoch} of ${token.owner} was refused: ${cause}. Acquire the role again.`,
  );
}
