import { messageOf } from '@onceover/contract';
import { BrowserPool, findBrowser } from '@onceover/runner';
import { withHistory } from '../home.js';

interface Check {
  name: string;
  ok: boolean;
  detail: string;
}

const CHECKS: Record<string, () => Promise<string> | string> = {
  system() {
    const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
    if (major < 20 || (major === 20 && minor < 19))
      throw new Error(`Node ${process.version} is too old. Install 20.19 or later.`);
    if (process.platform === 'win32') throw new Error('Onceover needs process groups. Run it under WSL.');
    return `Node ${process.version} on ${process.platform}`;
  },
  storage: () =>
    withHistory(async ({ home }) => home).catch((error: unknown) => {
      const isUnbuilt = /bindings file|NODE_MODULE_VERSION/.test(messageOf(error));
      throw isUnbuilt ? new Error('SQLite was not built for this Node. Run "npm rebuild better-sqlite3".') : error;
    }),
  async browser() {
    const browsers = new BrowserPool();
    try {
      return `${findBrowser()} (${(await browsers.start()).version()})`;
    } finally {
      browsers.close();
    }
  },
};

export async function handle(): Promise<{ ok: boolean; checks: Check[] }> {
  const checks: Check[] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    try {
      checks.push({ name, ok: true, detail: await check() });
    } catch (error) {
      checks.push({ name, ok: false, detail: messageOf(error) });
    }
  }
  return { ok: checks.every(({ ok }) => ok), checks };
}
