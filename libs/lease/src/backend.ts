import type { Kysely } from 'kysely';
import type { Tables } from './tables.js';

/** Milliseconds on the backend's clock. They compare only within one boot. */
export interface Moment {
  boot: string;
  ms: number;
}

/** What changed: who holds a role, what waits to be published, or what has been. */
export type Topic = 'lease' | 'record' | 'outlet';

export interface Transaction {
  db: Kysely<Tables>;
  now(): Promise<Moment>;
  /** False only when the process behind this presence is known to be gone. */
  isPresent(presence: string): Promise<boolean>;
  /** Wakes the listeners once this has committed. */
  ring(topic: Topic): void;
}

export type Work<Result> = (transaction: Transaction) => Promise<Result>;

/** Wake-ups are hints that may be lost or spurious. Everything that waits on one also polls. */
export interface Backend {
  /** Sees one consistent state, and blocks nobody. */
  read<Result>(work: Work<Result>): Promise<Result>;
  /** Runs alone among all writers, and commits durably or not at all. */
  write<Result>(work: Work<Result>): Promise<Result>;
  /** Names a lock that this process holds until it closes the backend or dies. */
  presence(): Promise<string>;
  /** Both return a function that stops the calls. */
  onRing(topic: Topic, wake: () => void): () => void;
  onDeparture(presence: string, wake: () => void): () => void;
  close(): Promise<void>;
}

/** How long a write waits for its turn. */
export const LOCK_TIMEOUT_MS = 10_000;
