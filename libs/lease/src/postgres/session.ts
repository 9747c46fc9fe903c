import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type pg from 'pg';
import type { Topic } from '../backend.js';
import type { Server } from './server.js';

export const CHANNEL = 'onceover_lease';
const RECONNECT_MS = 250;
/** A waiting statement holds back VACUUM, so none is left waiting for longer than this. */
const LONGEST_WAIT_MS = 30_000;

/** The connection that lasts: it listens, and holds the advisory lock that ends with this process. */
export class Session {
  readonly #rings = new EventEmitter().setMaxListeners(0);
  #current: { client: pg.Client; presence: Promise<string> } | undefined;
  #isClosed = false;

  constructor(readonly server: Server) {}

  presence(): Promise<string> {
    if (this.#isClosed) return Promise.reject(this.server.unavailable(new Error('it has been closed')));
    if (!this.#current) {
      const client = this.server.client();
      this.#current = { client, presence: this.#start(client) };
    }
    return this.#current.presence;
  }

  onRing(topic: Topic, wake: () => void): () => void {
    this.#rings.on(`ring ${topic}`, wake);
    this.#keepListening();
    return () => void this.#rings.off(`ring ${topic}`, wake);
  }

  /** Queues for the holder's lock, which the server grants the moment that its connection ends. */
  onDeparture(presence: string, wake: () => void): () => void {
    let client: pg.Client | undefined;
    const wait = async (): Promise<void> => {
      void client?.end();
      const mine = (client = this.server.client({ query_timeout: undefined }));
      await mine.connect();
      // Without this, the server would not notice that a waiter has left.
      await mine.query("SET client_connection_check_interval = '1s'");
      await mine.query('SELECT pg_advisory_xact_lock_shared($1::bigint)', [presence]);
      wake();
    };
    const start = (): void => void wait().catch(() => {});
    const timer = setInterval(start, LONGEST_WAIT_MS);
    start();
    return () => {
      clearInterval(timer);
      void client?.end();
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#current?.presence.catch(() => {});
    await this.#current?.client.end();
  }

  async #start(client: pg.Client): Promise<string> {
    const presence = String(randomBytes(8).readBigInt64BE());
    client.on('notification', ({ payload }) => this.#rings.emit(`ring ${payload}`));
    client.on('end', () => this.#forget(client));
    try {
      await client.connect();
      await client.query(
        `SET idle_session_timeout = 0; LISTEN ${CHANNEL}; SELECT pg_advisory_lock('${presence}'::bigint)`,
      );
    } catch (cause) {
      this.#forget(client);
      void client.end();
      throw this.server.unavailable(cause);
    }
    // Anything may have happened while nobody listened.
    for (const topic of this.#rings.eventNames()) this.#rings.emit(topic);
    return presence;
  }

  #forget(client: pg.Client): void {
    if (this.#current?.client !== client) return;
    this.#current = undefined;
    setTimeout(() => this.#keepListening(), RECONNECT_MS).unref();
  }

  #keepListening(): void {
    if (this.#rings.eventNames().length > 0) this.presence().catch(() => {});
  }
}
