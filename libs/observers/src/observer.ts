import type { Delta, Row } from '@onceover/contract';
import type { Gates } from './gates.js';

/** Watches one store from outside the app that owns it. Until the first mark, the baseline is empty. */
export interface Observer {
  /** Take the present state as the baseline. May be called again to move it. */
  mark(): Promise<void>;
  /**
   * How the present state differs from the baseline: tables sorted by name, rows in storage order.
   * While the answer stays the same, so does the array, which lets a poller compare by identity.
   */
  changes(): Promise<Delta>;
  /** Every present row of a table, optionally under an SQL condition (SQL backends only). */
  rows(table: string, where?: string): Promise<Row[]>;
  /** Runs a user's read-only SQL. Absent on backends that have no SQL. */
  query?(sql: string): Promise<Row[]>;
  /** A sentence for the user if the store does not exist right now. Such a store counts as empty. */
  absence(): string | undefined;
  /** Present only on disposable data, since a gate locks or alters the store. */
  gates?: Gates;
  close(): Promise<void>;
}

export type SqlObserver = Observer & Required<Pick<Observer, 'query'>>;
