import type { Moment } from '../backend.js';
import type { Scope } from '../scope.js';
import type { RoleRow } from '../tables.js';

export const timeLeft = ({ boot, expires }: RoleRow, now: Moment): number =>
  boot === now.boot ? Math.max(0, expires - now.ms) : 0;

/** How long the role stays taken unless renewed: 0 if it is expired, released, or its holder is gone. */
export async function heldFor({ state, now, isPresent }: Scope): Promise<number> {
  const left = timeLeft(state, await now());
  return left > 0 && (await isPresent(state.presence)) ? left : 0;
}
