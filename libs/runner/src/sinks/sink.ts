import type { Row } from '@onceover/contract';

/** What a sink does with one message. `hang` takes or leaves it, and never answers. */
export type Treatment = { does: 'accept' | 'refuse' | 'cut' | 'hang'; takes: boolean };

/** Told of each message, and says how to answer it. */
export type Receiver = (message: Row) => Treatment['does'];

export interface RunningSink {
  port: number;
  close(): void;
}

export const MAX_MESSAGE_BYTES = 25 * 1024 * 1024;
