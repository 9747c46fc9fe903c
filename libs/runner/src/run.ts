import { randomBytes } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { allSteps, type Case } from '@onceover/contract';
import pLimit from 'p-limit';
import { seederFor } from './app/seed.js';
import type { Site } from './app/site.js';
import type { BrowserPool, Lane } from './browser/pool.js';
import { Scratch } from './host/scratch.js';
import { Session } from './session/session.js';
import { Wire } from './session/wire.js';
import { storesOf } from './stores/locators.js';

const needsBrowser = (testCase: Case): boolean =>
  allSteps(testCase).some(({ kind }) => kind !== 'request' && kind !== 'pause');

/** Whether every session gets data and a port of its own, so that sessions can run side by side. */
const isIsolated = (testCase: Case): boolean =>
  !testCase.app.port && storesOf(testCase).every(({ isDisposable }) => isDisposable);

/** What the sessions of one run share. */
export class Run {
  readonly scratch = new Scratch();
  readonly secretKey = randomBytes(32);
  readonly blockedHosts = new Set<string>();
  readonly isIsolated: boolean;
  /** How many sessions may be at work at once. */
  readonly width: number;
  readonly seed: (site: Site) => Promise<void>;
  /** Apps that all start at once on a few cores would each miss their deadline. */
  readonly whenCpuAllows = pLimit(Math.max(5, availableParallelism()));
  readonly #sessions: Session[] = [];
  readonly #spares: Session[] = [];

  constructor(
    readonly testCase: Case,
    readonly browsers: BrowserPool,
    /** Whether the browser ends with this run, which makes closing its last tabs needless. */
    readonly ownsBrowser: boolean,
  ) {
    this.isIsolated = isIsolated(testCase);
    this.width = this.isIsolated ? Math.min(8, availableParallelism() + 1) : 1;
    this.seed = seederFor(testCase, this.scratch, this.isIsolated);
  }

  #open(): Session {
    const session = new Session(this);
    this.#sessions.push(session);
    return session;
  }

  /** Opens sessions ahead of need. Their apps start while Playwright loads. */
  prepare(count: number): void {
    if (!this.isIsolated) return;
    const opening = Array.from({ length: count - this.#spares.length }, () => this.#open());
    this.#spares.push(...opening);
  }

  async openLane(): Promise<Lane> {
    if (!needsBrowser(this.testCase)) return { wire: await Wire.open() };
    // Let `prepare` finish, so that all its sessions are among those waited for.
    await Promise.resolve();
    await this.browsers.start(Promise.all(this.#sessions.slice(0, 5).map(({ launched }) => launched)));
    return this.browsers.take();
  }

  retire({ tab }: Lane): void {
    // Closing is not waited for, and is put off a moment in case the whole browser is about to go.
    if (this.ownsBrowser) setTimeout(() => void tab?.close(), 300).unref();
    else if (tab) this.browsers.retire(tab);
  }

  session(): Promise<Session> {
    return (this.#spares.shift() ?? this.#open()).ready;
  }

  async close(): Promise<void> {
    await Promise.all(this.#sessions.map((session) => session.close()));
    if (this.ownsBrowser) this.browsers.close();
    else this.browsers.sweep();
    this.scratch.close();
  }
}
