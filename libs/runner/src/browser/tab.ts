import { isWriteMethod } from '@onceover/contract';
import type { Browser, CDPSession, Page, Request } from 'playwright-core';
import { pollUntil, sleep } from '../host/wait.js';
import { runNextTimer, TRACK_TIMERS, YIELD_TO_PAGE } from './timers.js';

/** A read that takes longer is taken for a long poll or a stream, which never ends. */
const READ_PATIENCE_MS = 1000;
/** Chromium reports no end for a reply whose body the page does not read. */
const BODY_PATIENCE_MS = 60;
const MAX_ROUNDS = 10;

/** One page with its own cookies and storage, behind one proxy. */
export class Tab {
  dialogAnswer: 'accept' | 'dismiss' = 'accept';
  /** What alerts and confirmations said since the last action. */
  dialogs: string[] = [];
  /** Each request under way, and the time until which it is waited for. */
  readonly #underWay = new Map<Request, number>();
  #devtools: Promise<CDPSession> | undefined;
  #begun = 0;
  #failedNavigation = false;

  private constructor(readonly page: Page) {
    page.on('request', (request) => {
      const isVital = isWriteMethod(request.method()) || this.#navigates(request);
      if (!isVital && !['fetch', 'xhr'].includes(request.resourceType())) return;
      this.#begun++;
      this.#underWay.set(request, isVital ? Infinity : performance.now() + READ_PATIENCE_MS);
    });
    page.on('response', (response) => {
      const request = response.request();
      const patience = this.#navigates(request) ? READ_PATIENCE_MS : BODY_PATIENCE_MS;
      if (this.#underWay.has(request)) this.#underWay.set(request, performance.now() + patience);
    });
    page.on('requestfinished', (request) => this.#underWay.delete(request));
    page.on('requestfailed', (request) => {
      this.#underWay.delete(request);
      if (this.#navigates(request)) this.#failedNavigation = request.failure()?.errorText !== 'net::ERR_ABORTED';
    });
    page.on('domcontentloaded', () => (this.#failedNavigation = false));
    // Requests of a document that has gone get no last event.
    page.on('framenavigated', (frame) => {
      for (const request of this.#underWay.keys())
        if (request.frame() === frame)
          this.#underWay.set(request, Math.min(this.#underWay.get(request)!, performance.now() + READ_PATIENCE_MS));
    });
    page.on('dialog', (dialog) => {
      this.dialogs.push(dialog.message());
      dialog[this.dialogAnswer]().catch(() => {});
    });
  }

  static async open(browser: Browser, proxy: string): Promise<Tab> {
    const viewport = { width: 1000, height: 760 };
    const context = await browser.newContext({ proxy: { server: proxy, bypass: '<-loopback>' }, viewport });
    context.setDefaultTimeout(0);
    await context.addInitScript(TRACK_TIMERS);
    return new Tab(await context.newPage());
  }

  #navigates(request: Request): boolean {
    return request.isNavigationRequest() && request.frame() === this.page.mainFrame();
  }

  get showsErrorPage(): boolean {
    return this.page.url().startsWith('chrome-error:');
  }

  /** Evaluates in whichever document is there once a navigation under way has happened. */
  async #evaluate<Result>(script: string, signal: AbortSignal): Promise<Result | undefined> {
    let result: Result | undefined;
    const stuck = new Promise<true>((resolve) => signal.addEventListener('abort', () => resolve(true), { once: true }));
    const attempt = (): Promise<boolean> =>
      this.page.evaluate<Result>(script).then(
        (value) => ((result = value), true),
        () => this.page.isClosed(),
      );
    await pollUntil(() => Promise.race([attempt(), stuck]), signal);
    return result;
  }

  /** Waits until the page has its replies and has acted on them. */
  async settle(signal: AbortSignal): Promise<void> {
    const isQuiet = (): boolean =>
      !this.#failedNavigation && [...this.#underWay.values()].every((until) => until < performance.now());
    for (let round = 0; round < MAX_ROUNDS && (await pollUntil(isQuiet, signal)); round++) {
      const begun = this.#begun;
      await this.#evaluate(
        `document.readyState === 'loading' ? new Promise((r) => addEventListener('DOMContentLoaded', r)).then(() => {}) : ${YIELD_TO_PAGE}`,
        signal,
      );
      if (begun === this.#begun) return;
    }
  }

  /** Runs the timers that the page has set since `since`, one by one, until `isEnough`. */
  async letTimePass(since: number, isEnough: () => boolean, signal: AbortSignal): Promise<void> {
    for (let round = 0; round < MAX_ROUNDS && !isEnough(); round++) {
      if (!(await this.#evaluate<boolean>(runNextTimer(performance.now() - since), signal))) return;
      await this.settle(signal);
    }
  }

  /** What the user can read. */
  async screen(): Promise<string> {
    const text = await this.#evaluate<string>('document.body?.innerText ?? ""', AbortSignal.timeout(3000));
    return [text ?? '', ...this.dialogs].join('\n');
  }

  /** A base64 JPEG. A picture is only illustration, so a page that cannot give one is no error. */
  async screenshot(): Promise<string | undefined> {
    // Playwright's own screenshot makes several more round trips, to settle fonts and hide the caret.
    this.#devtools ??= this.page.context().newCDPSession(this.page);
    const picture = this.#devtools
      .then((session) =>
        session.send('Page.captureScreenshot', { format: 'jpeg', quality: 70, optimizeForSpeed: true }),
      )
      .then(({ data }) => data)
      .catch(() => undefined);
    return Promise.race([picture, sleep(3000, undefined, { ref: false })]);
  }

  async forgetUser(): Promise<void> {
    await this.page.context().clearCookies();
    await this.page.evaluate('localStorage.clear(), sessionStorage.clear()').catch(() => {});
  }

  /** Its proxy's port may go to another scenario, which must not get this page's late requests. */
  async goOffline(): Promise<void> {
    await this.page
      .context()
      .setOffline(true)
      .catch(() => this.close());
  }

  async close(): Promise<void> {
    await this.page
      .context()
      .close()
      .catch(() => {});
  }
}
