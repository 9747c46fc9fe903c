import { readdirSync, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { OnceoverError } from '@onceover/contract';
import which from 'which';

/** The headless shells come first: they open a page in half the time. */
const SHELLS = ['chromium-headless-shell', 'chrome-headless-shell'];
const BROWSERS = [
  'chromium',
  'chromium-browser',
  'google-chrome-stable',
  'google-chrome',
  'microsoft-edge',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
];

/** It names our driver's version: outside a clone, npx would take the newest, which fetches another Chromium. */
export const INSTALL_BROWSER =
  'Install one with "npx playwright-core@1.66.1 install chromium-headless-shell" or, on Debian, "apt install chromium-headless-shell", or set CHROME_PATH.';

/** Read from Playwright's download folder, since asking Playwright costs its whole import. */
function downloadedShells(): string[] {
  const caches = process.platform === 'darwin' ? join(homedir(), 'Library/Caches') : join(homedir(), '.cache');
  const root = process.env.PLAYWRIGHT_BROWSERS_PATH || join(process.env.XDG_CACHE_HOME || caches, 'ms-playwright');
  if (!existsSync(root)) return [];
  return readdirSync(root)
    .filter((name) => name.startsWith('chromium_headless_shell-'))
    .sort()
    .reverse()
    .flatMap((name) => readdirSync(join(root, name)).map((platform) => join(root, name, platform)))
    .flatMap((folder) => [join(folder, 'chrome-headless-shell'), join(folder, 'headless_shell')]);
}

/** The browser's program. Throws an error that says how to get one. */
export function findBrowser({ windowed = false } = {}): string {
  const chosen = process.env.CHROME_PATH;
  for (const candidate of chosen ? [chosen] : [...(windowed ? [] : [...SHELLS, ...downloadedShells()]), ...BROWSERS]) {
    const path = which.sync(candidate, { nothrow: true });
    if (path) return path;
  }
  throw new OnceoverError(
    'no_browser',
    chosen
      ? `No browser: CHROME_PATH is ${chosen}, which is not a program. Point it at Chromium or Chrome, or unset it.`
      : `No browser: neither Chromium nor Chrome was found. ${windowed ? 'A window needs the full browser: install it, or set CHROME_PATH.' : INSTALL_BROWSER}`,
  );
}
