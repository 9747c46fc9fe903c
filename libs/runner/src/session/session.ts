import { randomUUID } from 'node:crypto';
import { OnceoverError, type Problem, type Step } from '@onceover/contract';
import { App } from '../app/app.js';
import { AppError, Site } from '../app/site.js';
import { controlsInPlaceOf } from '../browser/controls.js';
import type { Lane } from '../browser/pool.js';
import { reservePort } from '../host/ports.js';
import type { Run } from '../run.js';
import { StepFailure } from '../step-failure.js';
import { fetchJson } from '../stores/fetch-json.js';
import { Stores } from '../stores/stores.js';
import { redactorFor } from './case-secrets.js';
import { problemOf, SetupError } from './problem.js';
import { Sanitizer } from './sanitizer.js';
import { User } from './user.js';
import type { Wire } from './wire.js';

/** Gives a failure of `work` the session's masked log. */
export async function within<Result>(session: Session, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw new SetupError(session.problemOf(error));
  }
}

/** One app on fresh data, with one user who has done the `before` steps. */
export class Session {
  app!: App;
  user!: User;
  wire!: Wire;
  stores!: Stores;
  sanitizer!: Sanitizer;
  readonly #closers: (() => unknown)[] = [];
  #isClosed = false;
  #closing: Promise<unknown> | undefined;

  /** Resolves once the app's process has been asked for, which is all that must precede loading Playwright. */
  readonly launched: Promise<void>;
  readonly ready: Promise<this>;

  constructor(readonly run: Run) {
    let onLaunched!: () => void;
    this.launched = new Promise((resolve) => (onLaunched = resolve));
    this.ready = this.#open(onLaunched).then(
      () => this,
      (error: unknown) => {
        onLaunched();
        throw new SetupError(this.problemOf(error));
      },
    );
    // A session opened ahead of time may never be asked for.
    this.ready.catch(() => {});
  }

  problemOf(error: unknown): Problem {
    const { testCase, secretKey } = this.run;
    // A setup command that ran once for all sessions has a site, and a log, of its own.
    const isOthers = error instanceof AppError && error.site !== this.app?.site;
    const sanitizer = isOthers ? new Sanitizer(error.site, redactorFor(testCase, secretKey)) : this.sanitizer;
    return problemOf(error, sanitizer ?? { text: String, log: [] });
  }

  #onClose(close: () => unknown): void {
    if (!this.#isClosed) return void this.#closers.push(close);
    close();
    throw new Error('The session has ended.');
  }

  async #port(): Promise<number> {
    const { port, url } = this.run.testCase.app;
    if (url) return Number(new URL(url).port || 80);
    if (port) return port;
    const reservation = await reservePort();
    this.#onClose(reservation.release);
    return reservation.port;
  }

  async #startApp(onLaunched: () => void): Promise<void> {
    const { testCase, scratch, secretKey } = this.run;
    const site = new Site(testCase, scratch, await this.#port());
    this.sanitizer = new Sanitizer(site, redactorFor(testCase, secretKey));
    const app = (this.app = new App(site));
    const stores = (this.stores = new Stores({
      site,
      fetchJson: (location) => fetchJson(location, app, this.user.http.cookies),
    }));
    const opening = stores.open();
    // The app goes first, so that its scratch database has no users left when it is dropped.
    this.#onClose(async () => {
      await app.kill();
      await opening.finally(() => stores.close());
      await site.clear();
    });
    await opening;
    const seeding = this.run.seed(site);
    if (testCase.app.setup.length > 0) setTimeout(onLaunched, 5);
    await seeding;
    if (this.#isClosed) throw new Error('The session has ended.');
    await this.run.whenCpuAllows(() => {
      const starting = app.start();
      onLaunched();
      return starting;
    });
    await app.reset();
  }

  async #openLane(): Promise<Lane> {
    const lane = await this.run.openLane();
    this.#onClose(() => Promise.all([lane.wire.close(), this.run.retire(lane)]));
    return lane;
  }

  async #open(onLaunched: () => void): Promise<void> {
    const { testCase, blockedHosts } = this.run;
    const [, lane] = await Promise.all([this.#startApp(onLaunched), this.#openLane()]);
    const { app } = this;
    this.wire = lane.wire;
    this.sanitizer.traffic = () => lane.wire.exchanges;
    this.wire.connect({ origin: app.origin, allowHosts: testCase.allow_hosts, onBlocked: (h) => blockedHosts.add(h) });
    this.user = new User(app, lane);
    app.site.values.set('url', app.origin);

    this.newIntent();
    for (const [index, step] of testCase.before.entries()) {
      await this.user.perform(step).catch(async (error: unknown) => {
        if (!(error instanceof StepFailure)) throw error;
        throw await this.brokenStep(step, `before[${index}] ${this.sanitizer.message(error.message)}`);
      });
    }
    // These are not kept, but they teach the redactor the passwords and tokens of the sign-in.
    this.sanitizer.studyTraffic();
  }

  /** The error for a step that fails with no fault. */
  async brokenStep(step: Step, failure: string): Promise<OnceoverError> {
    const { tab } = this.user;
    const offered = tab ? await controlsInPlaceOf(tab, this.user.filled(step)).catch(() => []) : [];
    const others = offered.length > 0 ? `: the page has ${offered.join(', ')}` : '';
    const mend = `Mend that step${others}. If the app is only slow, give the step a longer timeout.`;
    return new OnceoverError('step_failed', `${failure} ${mend}`);
  }

  newIntent(): void {
    const intent = randomUUID();
    this.app.site.values.set('intent', intent);
    this.sanitizer.addIntent(intent);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await (this.#closing ??= Promise.allSettled(this.#closers.map(async (close) => close())));
  }
}
