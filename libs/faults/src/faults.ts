import { FAULT_NAMES, type FaultName } from '@onceover/contract';

/**
 * One move of a schedule, played on the chosen write.
 *
 * - `deliver`: send the request to the app, take its reply, and wait until the write is seen committed.
 * - `restart`: SIGKILL the app, and start it on the same port and data.
 * - `lose`: give the client a network failure.
 */
export type Move = 'deliver' | 'restart' | 'lose';

export interface Fault {
  readonly name: FaultName;
  readonly summary: string;
  readonly moves: readonly Move[];
}

const SCHEDULES: Record<FaultName, Omit<Fault, 'name'>> = {
  before_delivery: { summary: 'The request never arrives; the client retries.', moves: ['lose'] },
  after_commit: { summary: 'The write commits, the reply is lost; the client retries.', moves: ['deliver', 'lose'] },
  restart_after_commit: {
    summary: 'The write commits, the app is killed and restarted, the reply is lost; the client retries.',
    moves: ['deliver', 'restart', 'lose'],
  },
};

export const faultNamed = (name: FaultName): Fault => ({ name, ...SCHEDULES[name] });

export const FAULTS: readonly Fault[] = FAULT_NAMES.map(faultNamed);

/** What a case lets a fault do. */
export interface Abilities {
  ownsApp: boolean;
}

/** Why a fault cannot be played on a case, if it cannot. */
export function whyNotApplicable(fault: Fault, abilities: Abilities): string | undefined {
  if (fault.moves.includes('restart') && !abilities.ownsApp)
    return 'Onceover did not start this app, so it cannot kill it. Use app.start in place of app.url.';
  return undefined;
}
