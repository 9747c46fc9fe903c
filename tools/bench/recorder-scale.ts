// The recorder's memory under long streams (Linux only), and the time of a filtered page among a million traces.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, get, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { TraceStore, type TraceFilter } from '@onceover/recorder/recording';
import { CLI, race } from './measure.js';
import { seedTraces } from './seed-traces.js';

const folder = mkdtempSync(join(tmpdir(), 'onceover-bench-'));

async function memory(): Promise<void> {
  const event = `data: ${'word '.repeat(20_000)}\n\n`;
  const app = createServer(({ url }, response) => {
    if (url === '/download') Readable.from(Array(1024).fill(Buffer.alloc(2 ** 20))).pipe(response);
    else response.writeHead(200, { 'Content-Type': 'text/event-stream' }).write(event);
  });
  await once(app.listen(0, '127.0.0.1', 2000), 'listening');
  const target = `http://127.0.0.1:${(app.address() as AddressInfo).port}`;
  const proxy = spawn(process.execPath, [CLI, 'proxy', 'start', '--target', target, '--json'], {
    env: { ONCEOVER_HOME: folder },
  });
  try {
    const { url } = JSON.parse(String(await once(proxy.stdout, 'data')));
    const open = (path: string): Promise<IncomingMessage> =>
      new Promise((resolve, reject) => get(url + path, (reply) => resolve(reply.resume())).on('error', reject));
    await Promise.all(Array.from({ length: 1000 }, () => open('/events')));
    await once(await open('/download'), 'end');
    const peak = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${proxy.pid}/status`, 'utf8'))![1]);
    console.log(`1,000 open streams of 100 KB and a 1 GiB download: ${Math.round((peak * 1024) / 1e6)} MB at the peak`);
  } finally {
    await once((proxy.kill(), proxy), 'exit');
    app.close().closeAllConnections();
  }
}

async function pages(): Promise<void> {
  const store = new TraceStore(join(folder, 'million.db'));
  seedTraces(store, 1_000_000);
  const filters: TraceFilter[] = [
    {},
    { status: '2xx' },
    { status: '5xx' },
    { status: 'errors', method: 'POST' },
    { method: 'DELETE' },
    { drifted: true },
    { since: 1e12 + 1000, until: 1e12 + 2000 },
    { path: 'orders' },
    { path: 'orders/777777' },
    { text: 'nowhere' },
  ];
  console.table(
    await race(
      3,
      Object.fromEntries(filters.map((filter) => [JSON.stringify(filter), () => store.traces.list(filter)])),
    ),
  );
  store.close();
}

try {
  await memory();
  await pages();
} finally {
  rmSync(folder, { recursive: true });
}
