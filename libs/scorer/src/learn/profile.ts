import type { Checkpoint, Delta, Evidence, Pass, References, Write } from '@onceover/contract';
import { tagged, toChanges, type Changes, type Edit, type Entry, type Value } from '../state/values.js';
import { isLastSeenStamp } from '../state/bookkeeping.js';
import { clockOf } from './clock.js';
import { learnEffect, partsOf, type Effect } from './effect.js';
import { learnNoise, type Ignored } from './noise.js';
import { inputTestFor, writesIn } from './payload.js';
import { attemptsAt, findWrites, isAccepted } from './writes.js';

/** What the clean runs teach about a case. */
export interface Profile {
  references: References;
  effect: Effect;
  ignored: Ignored;
  writes: Write[];
  /** The writes that change storage. The others are searches, sign-ins and the like. */
  savingWrites: Write[];
  /** Whether the app answered the second deliberate action with success. */
  acceptedAgain: boolean;
  /** How long after a reply the last part of the effect landed. */
  lagMs: number;
  /** A delta without its noise. */
  read(delta: Delta): Changes;
  /** Whether two deltas differ in more than noise. */
  differs(a: Delta, b: Delta): boolean;
  /** Whether a stored value is text that the user sent. */
  isInput(value: Value): boolean;
}

function remembered<Output>(compute: (delta: Delta) => Output): (delta: Delta) => Output {
  const known = new WeakMap<Delta, Output>();
  return (delta) => {
    if (!known.has(delta)) known.set(delta, compute(delta));
    return known.get(delta)!;
  };
}

function fingerprint(changes: Changes, keeps: (edit: Edit) => boolean = () => true): string {
  const cells = ({ fields }: Entry): string => [...fields.values()].map(tagged).join();
  return [...changes]
    .flatMap(([table, { added, removed, edits }]) => [
      ...added.map((entry) => `${table} + ${cells(entry)}`),
      ...removed.map((entry) => `${table} - ${cells(entry)}`),
      ...edits.filter(keeps).map(({ before, column, to }) => `${table} ${before.key} ${column} ${tagged(to)}`),
    ])
    .sort()
    .join('\n');
}

export function checkpointOf(write: Write, pass: Pass): Checkpoint | undefined {
  const [attempt] = attemptsAt(write, pass);
  return pass.checkpoints.find(({ exchange }) => pass.exchanges[exchange] === attempt);
}

export function learn(run: Pick<Evidence, 'case' | 'startedAt' | 'durationMs'>, references: References): Profile {
  const { once, twice } = references;
  const clock = clockOf(run);
  const ignored: Ignored = new Map();
  const isInput = inputTestFor(once);
  const readAll = remembered((delta) => toChanges(delta, clock));
  const read = remembered(learnNoise({ ignore: run.case.ignore, references, read: readAll, isInput, ignored }));
  const differs = (a: Delta, b: Delta): boolean => a !== b && fingerprint(read(a)) !== fingerprint(read(b));

  const writes = findWrites(once);
  const saves = (write: Write, keeps?: (edit: Edit) => boolean): boolean => {
    const checkpoint = checkpointOf(write, once[0]);
    return (
      checkpoint !== undefined &&
      fingerprint(read(checkpoint.before), keeps) !== fingerprint(read(checkpoint.after), keeps)
    );
  };
  // A heartbeat only stamps the time. So may the action itself, if it is the only write that does anything.
  const doingMore = writes.filter((write) => saves(write, (edit) => !isLastSeenStamp(edit)));
  const savingWrites = doingMore.length > 0 ? doingMore : writes.filter((write) => saves(write));
  const acceptedAgain =
    !run.case.ownControl && !twice.stopped && savingWrites.every((write) => isAccepted(attemptsAt(write, twice)[0]));
  const effect = learnEffect(
    {
      first: read(once[0].delta),
      second: read(once[1].delta),
      again: read(acceptedAgain ? twice.delta : []),
      stages: once[0].checkpoints.map(({ after }) => read(after)),
    },
    ignored,
  );
  const tables = new Set(partsOf(effect).map(({ table }) => table));
  const lags = once.flatMap(({ late }) => late.filter(({ table }) => tables.has(table)).map(({ afterMs }) => afterMs));
  const lagMs = Math.max(0, ...lags);
  return { references, effect, ignored, writes, savingWrites, acceptedAgain, lagMs, read, differs, isInput };
}

/** Whether clean runs that did not wait give reason to think that part of the effect lands after the reply. */
export function mayLandLate({ references: { once, twice }, effect, differs }: Profile): boolean {
  const changedBetweenWrites = ({ checkpoints, delta }: Pass): boolean =>
    checkpoints.some(({ after }, index) => {
      const next = checkpoints[index + 1];
      // Writes that overlap have no gap between them.
      const overlaps = next !== undefined && !differs(checkpoints[index]!.before, next.before);
      return !overlaps && differs(after, next?.before ?? delta);
    });
  const sent = writesIn(once[0]);
  return (
    sent.some(isAccepted) &&
    (partsOf(effect).length === 0 ||
      effect.unsteady.size > 0 ||
      sent.some(({ reply }) => reply?.status === 202) ||
      [...once, twice].some(changedBetweenWrites))
  );
}
