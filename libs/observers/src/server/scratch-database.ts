import { HeldGates, type Gates } from '../gates.js';
import type { SqlObserver } from '../observer.js';
import { Connection } from './connection.js';
import { serverFailure } from './failure.js';
import { isScratchName, newScratchName, SCRATCH_PREFIX } from './scratch-name.js';
import { serverGates } from './server-gates.js';
import { serverObserver } from './server-observer.js';
import { databaseOf, withDatabase } from './server-url.js';
import type { Server } from './server.js';

export interface ScratchDatabase {
  name: string;
  /** The given URL, with this database in place of its own. */
  url: string;
  observer: SqlObserver & { gates: Gates };
  /** Closes the observer, ends every session in the database, and drops it. May be called again. */
  drop(): Promise<void>;
}

export async function createScratch({ dialect, url }: Server): Promise<ScratchDatabase> {
  const name = newScratchName();
  const admin = { dialect, url: withDatabase(url, encodeURIComponent(dialect.adminDatabase(databaseOf(url)))) };
  const owner = new Connection(admin);
  try {
    // The claim comes first, so that no other run ever sees this database unclaimed.
    await owner.run(dialect.claim(name));
    await dropAbandoned(owner);
    await owner.run(dialect.create(name));
  } catch (error) {
    await owner.close();
    throw serverFailure(admin, 'create a scratch database in', error, { rights: dialect.createRight });
  }

  const server = { dialect, url: withDatabase(url, name) };
  const held = new HeldGates();
  const reader = serverObserver(server);
  const close = (): Promise<void> => held.releaseAll().then(reader.close);
  const drop = async (): Promise<void> => {
    try {
      await close();
      await dropDatabase(owner, name);
    } catch (error) {
      throw serverFailure(server, 'drop the scratch database in', error);
    } finally {
      await owner.close();
    }
  };
  let dropped: Promise<void> | undefined;
  return {
    name,
    url: server.url.href,
    observer: { ...reader, gates: serverGates(server, held), close },
    drop: () => (dropped ??= drop()),
  };
}

async function dropAbandoned(connection: Connection): Promise<void> {
  for (const { name } of await connection.run(connection.server.dialect.unclaimed(SCRATCH_PREFIX))) {
    // It may be another user's, or another run may be dropping it too.
    if (isScratchName(name)) await dropDatabase(connection, name).catch(() => {});
  }
}

async function dropDatabase(connection: Connection, name: string): Promise<void> {
  const { dialect } = connection.server;
  if (dialect.users)
    await connection.terminate((await connection.run(dialect.users(name))).map(({ id }) => Number(id)));
  await connection.run(dialect.drop(name));
}
