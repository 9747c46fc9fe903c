import type { Pass, ScenarioEvidence, Write } from '@onceover/contract';
import type { Profile } from '../learn/profile.js';
import { attemptsAt } from '../learn/writes.js';
import { combine, NOTHING, type Assessment, type Observation } from '../observation.js';
import { compareState } from './compare.js';
import { checkMovedAgain } from './moved-again.js';

type Fired = NonNullable<ScenarioEvidence['fired']>;

/** Tells the differences that the app's own randomness made, where both clean runs happened to agree. */
function chanceTestFor(
  profile: Profile,
  write: Write,
  pass: Pass,
  fired: Fired,
  isLastWrite: boolean,
): (observation: Observation) => boolean {
  // Until the write had committed, nothing had gone wrong.
  const isComplete = fired.committed && isLastWrite && profile.lagMs === 0;
  const atCommit = new Set(
    isComplete ? compareState(profile, fired.after).observations.map(({ message }) => message) : [],
  );
  const [first, ...retries] = attemptsAt(write, pass);
  const ranOnce = first?.fate === 'dropped' && !first.reply && retries.length === 1;

  return ({ kind, message, table, expected: [wanted = {}] = [], found: [row] = [] }) => {
    // A part that was missing at the commit may have been on its way, and died with the app.
    if (atCommit.has(message)) return kind !== 'missing' || !fired.afterRestart;
    const isNewRow = profile.effect.rows.some((rows) => rows.table === table && rows.expected.length > 0);
    const keepsInput = Object.entries(wanted).every(
      ([column, cell]) =>
        row?.[column] === cell ||
        (typeof cell === 'string' && !profile.isInput(cell)) ||
        !message.includes(`.${column}`),
    );
    return ranOnce && kind === 'altered' && isNewRow && keepsInput;
  };
}

/** Whether storage holds the effect exactly once at the end of a scenario. */
export function assessState(profile: Profile, write: Write, pass: Pass, fired: Fired): Assessment {
  const isLastWrite = write.index === profile.savingWrites.at(-1)?.index;
  const { observations, notes } = compareState(profile, pass.delta);
  const isByChance = chanceTestFor(profile, write, pass, fired, isLastWrite);
  const byChance = observations.filter(isByChance).map(({ message }) => `${message} The fault did not cause that.`);
  return combine([
    { observations: observations.filter((observation) => !isByChance(observation)), notes: [...notes, ...byChance] },
    fired.committed && isLastWrite ? checkMovedAgain(profile, fired.after, pass.delta) : NOTHING,
  ]);
}
