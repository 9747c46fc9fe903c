import type { Browser } from 'playwright-core';
import { Scratch } from '../host/scratch.js';
import { Wire } from '../session/wire.js';
import { launchBrowser } from './launch.js';
import { Tab } from './tab.js';

/** A tab and the proxy that all its traffic goes through. */
export interface Lane {
  wire: Wire;
  tab?: Tab;
}

/** One browser for many runs. It starts with the first journey that needs it. */
export class BrowserPool {
  #running: { scratch: Scratch; browser: Promise<Browser> } | undefined;
  #spares: Promise<Lane>[] = [];
  #taken = 0;
  readonly #retired: Tab[] = [];

  /** Starts the browser, unless it is running. Playwright is loaded once `whileLoading` is done. */
  start(whileLoading?: Promise<unknown>): Promise<Browser> {
    if (this.#running) return this.#running.browser;
    const scratch = new Scratch();
    const running = (this.#running = { scratch, browser: launchBrowser(scratch, whileLoading) });
    const forget = (): void => void (this.#running === running && this.close());
    running.browser.then((browser) => browser.once('disconnected', forget), forget);
    return running.browser;
  }

  async #openLane(): Promise<Lane> {
    const browser = await this.start();
    const wire = await Wire.open();
    try {
      return { wire, tab: await Tab.open(browser, wire.proxyUrl) };
    } catch (error) {
      await wire.close();
      throw error;
    }
  }

  take(): Promise<Lane> {
    this.#taken++;
    return this.#spares.shift() ?? this.#openLane();
  }

  /** Closing tabs would take a seventh of a short run's work, so some wait, offline, until `sweep`. */
  retire(tab: Tab): void {
    void tab.goOffline();
    if (this.#retired.push(tab) > MAX_RETIRED) void this.#retired.shift()!.close();
  }

  /** Closes the retired tabs, once the caller has had a moment to give its result. */
  sweep(): void {
    for (const tab of this.#retired.splice(0)) setTimeout(() => void tab.close(), SWEEP_MS).unref();
  }

  /** Opens, ahead of time, as many tabs as were taken since the last call. For callers that will run again. */
  async warm(): Promise<void> {
    const wanted = Math.min(this.#taken, MAX_SPARES);
    this.#taken = 0;
    while (this.#running && this.#spares.length < wanted) this.#spares.push(this.#openLane());
    await Promise.allSettled(this.#spares);
  }

  close(): void {
    this.#running?.scratch.close();
    this.#running = undefined;
    for (const spare of this.#spares.splice(0)) spare.then(({ wire }) => wire.close()).catch(() => {});
  }
}

const MAX_SPARES = 12;
const MAX_RETIRED = 6;
const SWEEP_MS = 100;
