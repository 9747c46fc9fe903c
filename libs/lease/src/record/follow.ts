import { Alarm } from '../alarm.js';
import type { QuestionRef } from '../inputs.js';
import { LeaseError } from '../lease-error.js';
import type { RoleStore } from '../scope.js';
import type { Outcome, Publication } from '../shapes.js';
import { advanceCursor, readCursor, readOutlet } from './outlet.js';
import { outcome } from './overview.js';

interface Following {
  signal?: AbortSignal;
  /** Told once of each outage, which is then outlasted. Without it, an outage is thrown. */
  onError?(error: LeaseError): void;
}

export interface WatchOptions extends Following {
  /** Start past this publication. Default: the reader's cursor, or the beginning. */
  after?: number;
  /** Keeps a cursor under this name. A publication counts as read when the next is asked for. */
  reader?: string;
  /** Stop at the end of the history. */
  once?: boolean;
}

export interface WaitOptions extends Following {
  timeoutMs?: number;
}

const PAGE = 200;

function outlasting({ onError }: Following): <Result>(attempt: Promise<Result>) => Promise<Result | undefined> {
  let told: string | undefined;
  return async (attempt) => {
    try {
      const result = await attempt;
      told = undefined;
      return result;
    } catch (error) {
      if (!onError || !(error instanceof LeaseError) || error.code !== 'unavailable') throw error;
      if (told !== error.message) onError(error);
      told = error.message;
      return undefined;
    }
  };
}

export async function* watch(store: RoleStore, options: WatchOptions): AsyncGenerator<Publication, void> {
  const { reader, once, signal } = options;
  const outlast = outlasting(once ? {} : options);
  let after = options.after ?? (reader === undefined ? 0 : await store.read((scope) => readCursor(scope, reader)));
  let saved = after;
  const save = async (): Promise<void> => {
    if (reader === undefined || saved === after) return;
    await store.write((scope) => advanceCursor(scope, reader, after));
    saved = after;
  };
  const alarm = new Alarm(signal);
  const stop = once ? undefined : store.backend.onRing('outlet', alarm.ring);
  try {
    while (!signal?.aborted) {
      const page = (await outlast(store.read((scope) => readOutlet(scope, { after, limit: PAGE })))) ?? [];
      for (const publication of page) {
        if (signal?.aborted) return;
        yield publication;
        after = publication.seq;
      }
      if (saved !== after && reader !== undefined) await outlast(save());
      if (page.length === PAGE) alarm.ring();
      else if (once) return;
      await alarm.sleep();
    }
  } finally {
    stop?.();
    await outlast(save());
  }
}

/** Needs no speaker. Gives `pending` if the time runs out or the signal aborts. */
export async function waitForAnswer(store: RoleStore, reference: QuestionRef, options: WaitOptions): Promise<Outcome> {
  const deadline = performance.now() + (options.timeoutMs ?? Infinity);
  const outlast = outlasting(options);
  const alarm = new Alarm(options.signal);
  const stop = store.backend.onRing('record', alarm.ring);
  try {
    for (;;) {
      const reading = store.read((scope) => outcome(scope, reference));
      if (options.signal?.aborted || performance.now() >= deadline) return await reading;
      const found = await outlast(reading);
      if (found && found.state !== 'pending') return found;
      await alarm.sleep(deadline - performance.now());
    }
  } finally {
    stop();
  }
}
