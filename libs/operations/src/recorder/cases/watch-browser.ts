import { createRequire } from 'node:module';
import { isWriteMethod, messageOf, OnceoverError } from '@onceover/contract';
import { isLoopback } from '@onceover/recorder';
import { findBrowser, type Scratch } from '@onceover/runner';
import type { BrowserContext, Request } from 'playwright-core';
import type { Context } from '../../operation.js';
import type { Visit } from './browser-journey.js';
import { watchPage, type Gesture, type Report, type Screen } from './page-watcher.js';

export interface Window {
  headless: boolean;
  debugPort?: number;
}

const BINDING = '__onceoverGesture';
/** A page with a clock changes without end. */
const MOST_SCREENS = 500;

async function launch({ headless, debugPort }: Window, scratch: Scratch): Promise<BrowserContext> {
  const { chromium } = createRequire(import.meta.url)('playwright-core') as typeof import('playwright-core');
  if (!headless && process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY)
    throw new OnceoverError(
      'no_display',
      'There is no display for a browser window. Use --traces or --har, or --headless with --debug-port.',
    );
  const executablePath = findBrowser({ windowed: !headless });
  const args = debugPort ? [`--remote-debugging-port=${debugPort}`] : [];
  const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
  const options = {
    executablePath,
    headless,
    args,
    viewport: null,
    artifactsDir: scratch.folder('artifacts'),
    ...signals,
  };
  const start = (chromiumSandbox: boolean): Promise<BrowserContext> =>
    chromium.launchPersistentContext(scratch.folder('profile'), { ...options, chromiumSandbox });
  // As in a run, the sandbox is given up only where the system forbids it.
  return start(process.getuid?.() !== 0)
    .catch((error: unknown) => (/sandbox|namespace/i.test(messageOf(error)) ? start(false) : Promise.reject(error)))
    .catch((error: unknown) => {
      throw new OnceoverError(
        'no_browser',
        `${executablePath} did not start. Set CHROME_PATH to another.\n${messageOf(error).split('\n')[0]}`,
      );
    });
}

/** Opens the app, and notes what the user does until they close the page or stop the command. */
export async function watchBrowser(
  origin: string,
  window: Window,
  scratch: Scratch,
  { signal, emit }: Context,
): Promise<Visit> {
  const browser = await launch(window, scratch);
  try {
    const page = browser.pages()[0] ?? (await browser.newPage());
    const gestures: Gesture[] = [];
    const screens: Screen[] = [];
    const files = new Map<number, Buffer>();
    const writes = new Map<Request, number>();
    const lookups: Promise<unknown>[] = [];
    await page.exposeFunction(BINDING, (report: Report) => {
      if (report.kind === 'file') files.set(report.at, Buffer.from(report.base64, 'base64'));
      else if (report.kind !== 'screen') gestures.push(report);
      else if (screens.push(report) > MOST_SCREENS) screens.shift();
    });
    await page.addInitScript(watchPage, BINDING);
    // With a listener, a dialog is left for the user to answer.
    page.on('dialog', () => {});
    page.on('request', (request) => {
      const [at, url] = [Date.now(), request.url()];
      const isApp = url.startsWith(origin) || (url.startsWith('http') && isLoopback(new URL(url).hostname));
      if (isApp && isWriteMethod(request.method()) && request.resourceType() !== 'ping') writes.set(request, at);
      if (!request.isNavigationRequest() || request.redirectedFrom() || request.frame() !== page.mainFrame()) return;
      // Only an address that the user typed comes from no site.
      const noteIfTyped = (site: string | null): unknown =>
        site === 'none' && gestures.push({ kind: 'goto', at, url, selector: '', value: '' });
      if (page.url() !== 'about:blank') lookups.push(request.headerValue('sec-fetch-site').then(noteIfTyped, () => {}));
    });
    gestures.push({ kind: 'goto', at: Date.now(), url: `${origin}/`, selector: '', value: '' });
    await page.goto(`${origin}/`, { waitUntil: 'domcontentloaded' }).catch((error: unknown) => {
      throw new OnceoverError(
        'app_not_ready',
        `${origin}/ did not load. Check that it serves a page.\n${messageOf(error).split('\n')[0]}`,
      );
    });
    emit({
      event: 'notice',
      text: `${origin} is open. Sign in if you need to, do the action once, and close the window.`,
    });
    await new Promise<unknown>((done) => {
      page.once('close', done);
      signal.addEventListener('abort', done, { once: true });
      if (signal.aborted || page.isClosed()) done(undefined);
    });
    await browser.close();
    await Promise.all(lookups);
    const sentAt = ([request, seenAt]: [Request, number]): number =>
      request.timing().startTime > 0 ? Math.ceil(request.timing().startTime) : seenAt;
    return { origin, gestures, screens, files, writes: [...writes].map(sentAt) };
  } finally {
    await browser.close().catch(() => {});
  }
}
