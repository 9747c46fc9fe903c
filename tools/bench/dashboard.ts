// The dashboard over 100,000 traces: its first view, how soon a change shows, its cost at rest, and its frames under load.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { TraceStore } from '@onceover/recorder/recording';
import { findBrowser } from '@onceover/runner';
import { chromium } from 'playwright-core';
import { CLI, race } from './measure.js';
import { seedTraces } from './seed-traces.js';

const home = mkdtempSync(join(tmpdir(), 'onceover-bench-'));
const children: ChildProcess[] = [];

async function urlOf(...args: string[]): Promise<string> {
  const child = spawn(process.execPath, [CLI, ...args, '--json'], { env: { ONCEOVER_HOME: home } });
  children.push(child);
  for await (const line of createInterface({ input: child.stdout })) return JSON.parse(line).url;
  throw new Error(`onceover ${args.join(' ')} ended before it gave its address.`);
}

/** Linux counts a process's time in hundredths of a second. */
function cpuMs({ pid }: ChildProcess): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}

const store = new TraceStore(join(home, 'traces.db'));
seedTraces(store, 100_000);
store.close();
const app = createServer((_, response) => response.end('{}')).listen(0, '127.0.0.1');
const browser = await chromium.launch({ executablePath: findBrowser() });
try {
  const proxy = await urlOf('proxy', 'start', '--target', `http://127.0.0.1:${(app.address() as AddressInfo).port}`);
  const dashboard = await urlOf('dashboard');
  const page = await browser.newPage({ locale: 'en-US' });
  const shownAt = async (text: string): Promise<number> =>
    (
      await page.waitForFunction((wanted) => document.body.textContent!.includes(wanted) && Date.now(), text)
    ).jsonValue() as Promise<number>;
  async function open(url: string, text: string): Promise<number> {
    await page.goto('about:blank');
    const began = Date.now();
    await page.goto(url, { waitUntil: 'commit' });
    await page.waitForSelector('main');
    return (await shownAt(text)) - began;
  }
  let sent = 0;
  /** Waits a varying time first, so that changes fall on every part of the page's polling. */
  async function delayOf(text: string, change: () => Promise<unknown>): Promise<number> {
    const shown = shownAt(text);
    await sleep(100 + ((sent * 37) % 150));
    await change();
    const changedAt = Date.now();
    return (await shown) - changedAt;
  }
  const get = async (path: string): Promise<string> => (await fetch(proxy + path)).text();
  const addRule = (): Promise<Response> =>
    fetch(new URL('/api/chaos.add', dashboard), {
      method: 'POST',
      headers: { authorization: `Bearer ${dashboard.split('=')[1]}` },
      body: JSON.stringify({ fault: 'reset', route: '/never' }),
    });
  let rules = 0;
  console.table({
    ...(await race(5, {
      'first view': () => open(dashboard, 'No runs yet'),
      'first page of 100,000 traces': () => open(new URL('#/traffic', dashboard).href, '/api/orders/'),
    })),
    ...(await race(15, {
      'from a reply to its row': () => delayOf(`/new/${++sent}/end`, () => get(`/new/${sent}/end`)),
      'from a reply to its tile': () => delayOf(`Traces${(100_000 + ++sent).toLocaleString('en-US')}`, () => get('/')),
      'from a new chaos rule to its tile': () => delayOf(`Chaos rules${++rules}`, addRule),
    })),
  });

  if (process.platform === 'linux') {
    const before = children.map(cpuMs);
    await sleep(5000);
    const [ofProxy, ofServer] = children.map((child, place) => Math.round((cpuMs(child) - before[place]!) / 50));
    console.log(`With Traffic open and at rest, the server takes ${ofServer}% of a core, and the proxy ${ofProxy}%.`);
  }

  const endsAt = Date.now() + 4000;
  sent = 0;
  const frames = page.evaluate<number[]>(`(async () => {
    const gaps = [];
    for (let last = performance.now(); Date.now() < ${endsAt}; last = performance.now())
      gaps.push((await new Promise(requestAnimationFrame), performance.now() - last));
    return gaps.sort((a, b) => a - b);
  })()`);
  await Promise.all(
    Array.from({ length: 4 }, async () => {
      while (Date.now() < endsAt) await (await fetch(`${proxy}/load/${++sent}`)).text();
    }),
  );
  const gaps = await frames;
  const [median, slow] = [0.5, 0.95].map((share) => Math.round(gaps[Math.floor(gaps.length * share)]!));
  console.log(`At ${Math.round(sent / 4)} requests a second, frames take ${median} ms (95th percentile ${slow} ms).`);
  const built = 'apps/dashboard/dist';
  const scripts = {
    page: readdirSync(built).find((name) => name.endsWith('.js'))!,
    "Hermes's tab": 'hermes/dashboard/index.js',
  };
  for (const [name, file] of Object.entries(scripts))
    console.log(
      `Script of ${name}, gzipped: ${Math.round(gzipSync(readFileSync(join(built, file))).length / 1000)} KB`,
    );
  console.log(`Load average: ${loadavg()[0]!.toFixed(1)}`);
} finally {
  await browser.close();
  await Promise.all(children.map((child) => child.kill() && once(child, 'exit')));
  app.close().closeAllConnections();
  rmSync(home, { recursive: true, force: true });
}
