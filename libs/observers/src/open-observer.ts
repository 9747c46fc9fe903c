import type { StoreKind } from '@onceover/contract';
import { observeFiles } from './files/file-observer.js';
import { observeHttp } from './http/http-observer.js';
import type { Observer } from './observer.js';
import { createScratchDatabase, observeServer, type ScratchDatabase, type ServerKind } from './server/index.js';
import { observeSqlite } from './sqlite/sqlite-observer.js';

export interface Place {
  /** What the case calls the store. */
  name: string;
  /** A whole path, a server's URL, or an endpoint of the app. */
  location: string;
  /** The data is made for this test, and may be locked and altered. */
  disposable: boolean;
  /** Gives a new private folder, which the caller removes. */
  scratchFolder(): string;
  /** Gets an endpoint's JSON text as the app's user. */
  fetchJson(location: string): Promise<string>;
}

export interface OpenObserver {
  observer: Observer;
  /** Made for a disposable store on a server. The caller hands it to the app, and drops it afterwards. */
  database?: Omit<ScratchDatabase, 'observer'>;
}

async function onServer(kind: ServerKind, { location: url, disposable }: Place): Promise<OpenObserver> {
  if (!disposable) return { observer: observeServer({ kind, url }) };
  const { observer, ...database } = await createScratchDatabase({ kind, url });
  return { observer, database };
}

const OPENERS: Record<StoreKind, (place: Place) => OpenObserver | Promise<OpenObserver>> = {
  sqlite: ({ location, scratchFolder, disposable }) => ({
    observer: observeSqlite({ path: location, scratch: scratchFolder(), disposable }),
  }),
  postgres: (place) => onServer('postgres', place),
  mysql: (place) => onServer('mysql', place),
  file: ({ location, name }) => ({ observer: observeFiles({ path: location, name }) }),
  http: ({ location, name, fetchJson }) => ({ observer: observeHttp({ name, read: () => fetchJson(location) }) }),
};

/** Opens the observer for any kind of store that a case can name. */
export const openObserver = async (kind: StoreKind, place: Place): Promise<OpenObserver> => OPENERS[kind](place);
