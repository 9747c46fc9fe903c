import { messageOf, OnceoverError } from '@onceover/contract';
import type { ProcessGroup } from '../host/group.js';
import { listeningHost } from '../host/ports.js';
import { pollUntil } from '../host/wait.js';
import { buildRequest } from '../http/build-request.js';
import { send } from '../http/send.js';
import { AppError, type Site } from './site.js';

const RESET_LIMIT_MS = 30_000;

/** The app under test: one that we start, or one that is already running at `app.url`. */
export class App {
  origin: string;
  #group: ProcessGroup | undefined;
  #workers: ProcessGroup[] = [];

  constructor(readonly site: Site) {
    const { url } = site.testCase.app;
    this.origin = url?.replace(/\/+$/, '') ?? `http://127.0.0.1:${site.port}`;
  }

  /** Fetches the ready path. Gives what is wrong with the answer, if anything is. */
  async probe(signal: AbortSignal): Promise<string | undefined> {
    const { ready } = this.site.testCase.app;
    try {
      const { status } = await send(
        { method: 'GET', url: this.site.values.fillUrl(ready, this.origin), headers: [] },
        { signal },
      );
      // An API often has nothing at "/", and its 404 is sign enough of life.
      return status < (ready === '/' ? 500 : 400) ? undefined : `answered ${ready} with ${status}`;
    } catch (error) {
      return `did not answer ${ready} (${messageOf(error)})`;
    }
  }

  async start(): Promise<void> {
    const { site } = this;
    const { start, ready_timeout: limit, port: fixedPort } = site.testCase.app;
    const signal = AbortSignal.timeout(limit);
    if (!start) {
      const problem = await this.probe(signal);
      if (!problem) return;
      throw new OnceoverError(
        'app_not_ready',
        `The app at ${this.origin} ${problem}. Start it, or mend app.url or app.ready.`,
      );
    }
    if (fixedPort && (await listeningHost(fixedPort)))
      throw new OnceoverError('port_taken', `Port ${fixedPort} is taken. Stop what listens there, or remove app.port.`);

    const group = (this.#group = site.start(start));
    let problem: string | undefined = `did not listen on port ${site.port}`;
    await pollUntil(async () => {
      const host = await listeningHost(site.port);
      if (host) {
        this.origin = `http://${host}:${site.port}`;
        problem = await this.probe(signal);
      }
      return !problem || group.ending !== undefined;
    }, signal);
    if (group.ending)
      throw this.#exitError(group.child.pid ? `${group.ending.text} before it was ready` : group.ending.text);
    if (!problem) {
      // Workers start second, as the app is what makes their tables.
      this.#workers = site.testCase.app.workers.map((argv) => site.start(argv));
      return;
    }
    const mend = 'It must listen on the port in $PORT or {port}. If it is only slow, raise app.ready_timeout.';
    throw new AppError('app_not_ready', `The app ${problem} within ${limit / 1000}s. ${mend}`, site);
  }

  #exitError(what: string): AppError {
    const { site } = this;
    const mend = /EADDRINUSE|already in use/i.test(site.log.lines.join())
      ? 'Its port is taken: make it listen on $PORT or {port}, or name its fixed port in app.port.'
      : 'Mend app.start. It must stay in the foreground, and variables that it needs go in app.env.';
    return new AppError('app_exited', `The app ("${site.testCase.app.start?.[0]}") ${what}. ${mend}`, site);
  }

  assertAlive(): void {
    const ending = this.#workers.find((worker) => worker.ending)?.ending;
    if (ending)
      throw new AppError('app_exited', `A worker ${ending.text} during a clean run. Mend app.workers.`, this.site);
    if (this.#group?.ending) throw this.#exitError(`${this.#group.ending.text} during a clean run`);
  }

  async reset(): Promise<void> {
    const { reset } = this.site.testCase.app;
    if (!reset) return;
    if ('run' in reset) return this.site.run(reset.run, 'app.reset');
    const request = await buildRequest(reset, this.site, this.origin);
    const outcome = await send(request, { signal: AbortSignal.timeout(RESET_LIMIT_MS) }).then(
      ({ status }) => (status < 400 ? undefined : `was answered with ${status}`),
      (error: unknown) => `failed (${messageOf(error)})`,
    );
    if (outcome)
      throw new AppError('reset_failed', `${reset.method} ${reset.path} ${outcome}. Mend app.reset.`, this.site);
  }

  async kill(): Promise<void> {
    await Promise.all([this.#group, ...this.#workers].map(async (group) => group?.kill()));
  }

  async restart(whileDown?: () => Promise<void>): Promise<void> {
    await this.kill();
    // The port may belong to a child, which dies a moment after its parent.
    if (!(await pollUntil(async () => !(await listeningHost(this.site.port)), 3000)))
      throw new AppError(
        'app_survived',
        'The app kept its port after SIGKILL: it left its process group. Start it in the foreground.',
        this.site,
      );
    await whileDown?.();
    await this.start();
  }
}
