import type { SqlObserver } from '../observer.js';
import type { ScratchDatabase } from './scratch-database.js';
import { parseServerUrl, type ServerKind } from './server-url.js';
import type { Server } from './server.js';

export type { ScratchDatabase, ServerKind };

interface ServerOptions {
  kind: ServerKind;
  url: string;
}

// Kysely and the drivers are imported on first use, so that a run on another store does not pay for them.
async function loadServer(kind: ServerKind, url: URL): Promise<Server> {
  const dialect = kind === 'postgres' ? (await import('./postgres.js')).postgres : (await import('./mysql.js')).mysql;
  return { dialect, url };
}

/** Watches an existing database. It only reads, so it has no gates. */
export function observeServer(options: ServerOptions): SqlObserver {
  const url = parseServerUrl(options.kind, options.url, { needsDatabase: true });
  let loading: Promise<SqlObserver> | undefined;
  let loaded: SqlObserver | undefined;
  const observer = (): Promise<SqlObserver> =>
    (loading ??= Promise.all([import('./server-observer.js'), loadServer(options.kind, url)]).then(
      ([{ serverObserver }, server]) => (loaded = serverObserver(server)),
    ));
  return {
    mark: async () => (await observer()).mark(),
    changes: async () => (await observer()).changes(),
    rows: async (table, where) => (await observer()).rows(table, where),
    query: async (sql) => (await observer()).query(sql),
    absence: () => loaded?.absence(),
    close: async () => (await loading)?.close(),
  };
}

/** Makes an empty database on the server that `url` names, and drops those that dead runs left there. */
export async function createScratchDatabase(options: ServerOptions): Promise<ScratchDatabase> {
  const url = parseServerUrl(options.kind, options.url, { needsDatabase: false });
  const [{ createScratch }, server] = await Promise.all([
    import('./scratch-database.js'),
    loadServer(options.kind, url),
  ]);
  return createScratch(server);
}
