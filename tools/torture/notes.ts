import { hash } from 'node:crypto';
import type { SpeakerEvent } from '@onceover/lease';

/** What a process writes down, apart from the database, once the coordinator has acknowledged something. */
export type Deed =
  | SpeakerEvent
  | { event: 'ready' }
  | { event: 'tried old token' }
  | { event: 'reported'; id: string; task: string; text: string; began: number }
  | { event: 'answered'; id: string; question: string; task: string; text: string }
  | { event: 'withdrew'; id: string; question: string };

export type Note = Deed & { worker: string; at: number };

/** Milliseconds on a clock that all processes of this machine share. */
export const now = (): number => Number(process.hrtime.bigint() / 1000n) / 1000;

/** A seeded source of whole numbers from 0 up to, but not including, a bound. */
export function dice(seed: string): (bound: number) => number {
  let throws = 0;
  return (bound) => hash('sha256', `${seed} ${throws++}`, 'buffer').readUInt32BE() % bound;
}
