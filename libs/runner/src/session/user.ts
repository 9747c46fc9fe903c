import { describeStep, isAction, type Screenshot, type Step } from '@onceover/contract';
import type { App } from '../app/app.js';
import type { Lane } from '../browser/pool.js';
import { isSecretField, performInBrowser } from '../browser/steps.js';
import type { Tab } from '../browser/tab.js';
import { sleep } from '../host/wait.js';
import { HttpClient } from '../http/client.js';
import { browserCookies, cookieJar } from '../http/cookies.js';
import { StepFailure } from '../step-failure.js';

const FIRST_REPLY_PATIENCE_MS = 30_000;
const TICK_MS = 50;
const MAX_BUSY_MS = 120_000;

/** Performs steps, in a browser or as bare requests. */
export class User {
  readonly http: HttpClient;
  readonly tab: Tab | undefined;
  readings: Record<string, string> = {};
  readonly screenshots: Screenshot[] = [];
  /** How long the app may take over one request before that counts as a hang. */
  replyPatienceMs = FIRST_REPLY_PATIENCE_MS;
  /** While this is true, Onceover itself is holding the request, and no time counts against the app. */
  isHeldUp: () => boolean = () => false;

  constructor(
    readonly app: App,
    readonly lane: Lane,
  ) {
    this.tab = lane.tab;
    const cookies = lane.tab ? browserCookies(lane.tab.page.context()) : cookieJar();
    this.http = new HttpClient(lane.wire.proxyPort, cookies, app.site, app.origin);
  }

  /** Runs `work` with a signal that aborts once nothing has been going on for `quietMs`, or a request hangs. */
  async patiently<Result>(quietMs: number, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const controller = new AbortController();
    const { wire } = this.lane;
    let [quiet, total] = [0, 0];
    // Counting ticks, not time, means that a machine too busy to run us is not held against the app.
    const timer = setInterval(() => {
      if (this.isHeldUp()) return;
      total += TICK_MS;
      const isHung = wire.writes.some(({ fate }) => fate === 'pending') && total > this.replyPatienceMs;
      if (!wire.isBusy(this.replyPatienceMs)) quiet += isHung ? quietMs : TICK_MS;
      if (quiet >= quietMs || total > quietMs + MAX_BUSY_MS) controller.abort(new Error('Gave up waiting.'));
    }, TICK_MS);
    try {
      return await work(controller.signal);
    } finally {
      clearInterval(timer);
    }
  }

  /** A step with its placeholders filled in. */
  filled<Kind extends Step>(step: Kind): Kind {
    const { values } = this.app.site;
    if (step.kind === 'upload')
      return { ...step, operand: { ...step.operand, file: this.app.site.fileAt(step.operand.file) } };
    const operand =
      step.kind === 'goto' ? values.fillUrl(step.operand, this.app.origin).href : values.fillDeep(step.operand);
    return { ...step, operand };
  }

  async #perform(step: Step, signal: AbortSignal): Promise<void> {
    if (step.kind === 'request') return this.http.perform(step.operand, signal);
    if (step.kind === 'pause') return sleep(step.operand);
    if (step.kind === 'screenshot') return this.takeScreenshot(step.operand);
    const tab = this.tab!;
    if (isAction(step)) Object.assign(tab, { dialogs: [], dialogAnswer: step.dialog ?? 'accept' });
    const filled = this.filled(step);
    const reading = await performInBrowser(tab, filled, signal);
    if (filled.kind === 'fill' && (await isSecretField(tab, filled)))
      this.app.site.values.secrets.add(filled.operand.value);
    if (step.kind === 'read') {
      this.readings = { ...this.readings, [step.operand.as]: reading! };
      this.app.site.values.set(step.operand.as, reading!);
    }
    if (isAction(step)) await tab.settle(signal);
  }

  /** Throws a `StepFailure` that names the step. `quietMs` shortens the wait where failure is likely. */
  async perform(step: Step, quietMs = this.app.site.testCase.timeout): Promise<void> {
    try {
      await this.patiently(step.timeout ?? quietMs, (signal) => this.#perform(step, signal));
    } catch (error) {
      throw error instanceof StepFailure ? new StepFailure(`${describeStep(step)}: ${error.message}`) : error;
    }
  }

  async settle(): Promise<void> {
    await this.patiently(this.app.site.testCase.timeout, async (signal) => this.tab?.settle(signal));
  }

  async takeScreenshot(name: string): Promise<void> {
    const data = await this.tab?.screenshot();
    if (data) this.screenshots.push({ name, data });
  }
}
