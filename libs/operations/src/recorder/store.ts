import { join } from 'node:path';
import { OnceoverError } from '@onceover/contract';
import { commandProxies, RecorderError, TraceStore } from '@onceover/recorder/recording';
import { StoreError } from '@onceover/sqlite';
import { homeFolder } from '../home.js';

export type Running = Awaited<ReturnType<typeof commandProxies>>;

export const storePath = (): string => join(homeFolder(), 'traces.db');

/** Rethrows what the user can mend as an error that shells print with no stack. */
export function explain(error: unknown): never {
  if (error instanceof RecorderError || error instanceof StoreError) throw new OnceoverError(error.code, error.message);
  const { code, message } = error as NodeJS.ErrnoException;
  if (!/^SQLITE_(?:BUSY|FULL|IOERR|READONLY|CORRUPT)/.test(code ?? '')) throw error;
  const mend = 'Free some disk space, stop the process that holds it, or move it away to start afresh.';
  throw new OnceoverError('store_failed', `The trace store at ${storePath()} cannot be used (${message}). ${mend}`);
}

export async function withOpenStore<Result>(work: (store: TraceStore) => Result | Promise<Result>): Promise<Result> {
  let store: TraceStore | undefined;
  try {
    return await work((store = new TraceStore(storePath())));
  } catch (error) {
    return explain(error);
  } finally {
    store?.close();
  }
}

/** Works on the store once every running proxy has put all that it has seen into it. */
export const withStore = <Result>(
  work: (store: TraceStore, running: Running) => Result | Promise<Result>,
): Promise<Result> => withOpenStore(async (store) => work(store, await commandProxies(store, 'sync')));

/** Like `withStore`, and returns only when every running proxy goes by the change. */
export const changeStore = <Result>(work: (store: TraceStore) => Result | Promise<Result>): Promise<Result> =>
  withStore(async (store) => {
    const result = await work(store);
    await commandProxies(store, 'sync');
    return result;
  });

export const lostRecords = (store: TraceStore, { proxies }: Running): number =>
  proxies.reduce((sum, { uncounted }) => sum + uncounted, store.counters().lost);
