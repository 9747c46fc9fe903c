import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';

const LOCK_FILE = /^([\da-f]{24})\.lock$/;
const isAbstract = process.platform === 'linux';

/** Not beside the database, because a socket's path may only have about 100 bytes. */
const socketOf = (presence: string): string => `${isAbstract ? '\0' : '/tmp/'}onceover-lease-${presence}`;

/**
 * The processes that contend on one file. Each holds an OS lock, which tells for certain whether it lives, and a
 * socket, whose closing only tells the others when to look. Node has no file locks, so SQLite takes them.
 */
export class Peers {
  #leave: (() => void) | undefined;

  constructor(readonly folder: string) {}

  /** Call under the write lock, so that nobody sweeps a file that is made but not yet locked. */
  join(stillNamed: string[]): string {
    this.#sweep(stillNamed);
    const presence = randomBytes(12).toString('hex');
    writeFileSync(this.#lockOf(presence), '', { mode: 0o600 });
    const lock = new Sqlite(this.#lockOf(presence));
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    const standbys = new Set<Socket>();
    const server = createServer((socket) => {
      standbys.add(socket);
      socket.on('error', () => {}).on('close', () => standbys.delete(socket));
      socket.resume().unref();
    });
    server.on('error', () => {}).listen(socketOf(presence));
    server.unref();
    this.#leave = () => {
      lock.close();
      server.close();
      for (const socket of standbys) socket.destroy();
    };
    return presence;
  }

  isPresent(presence: string): boolean {
    let probe: Sqlite.Database | undefined;
    try {
      probe = new Sqlite(this.#lockOf(presence), { readonly: true, timeout: 0 });
      probe.exec('PRAGMA schema_version');
      return false;
    } catch {
      // Locked; or unreadable, which proves nothing and leaves it to the TTL.
      return true;
    } finally {
      probe?.close();
    }
  }

  onDeparture(presence: string, wake: () => void): () => void {
    const socket = connect(socketOf(presence)).on('error', () => {});
    socket.on('close', wake).resume();
    return () => void socket.off('close', wake).destroy();
  }

  leave(): void {
    this.#leave?.();
  }

  /** While the database names a dead process, its file stays, as the proof of its death. */
  #sweep(stillNamed: string[]): void {
    for (const name of readdirSync(this.folder)) {
      const presence = LOCK_FILE.exec(name)?.[1];
      if (!presence || stillNamed.includes(presence) || this.isPresent(presence)) continue;
      rmSync(this.#lockOf(presence), { force: true });
      if (!isAbstract) rmSync(socketOf(presence), { force: true });
    }
  }

  #lockOf(presence: string): string {
    return join(this.folder, `${presence}.lock`);
  }
}
