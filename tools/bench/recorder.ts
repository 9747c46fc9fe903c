// The recorder's throughput beside other proxies. It needs wrk, nginx and mitmdump on PATH.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { CLI, node, race } from './measure.js';

const { values: options } = parseArgs({
  options: {
    seconds: { type: 'string', default: '3' },
    rounds: { type: 'string', default: '3' },
    loads: { type: 'string', default: 'get,post,gzip,large' },
    against: { type: 'string', default: 'mitmdump,mockttp,http-proxy-3,nginx' },
  },
});

const folder = mkdtempSync(join(tmpdir(), 'onceover-bench-'));
// nginx's workers may run as another user.
chmodSync(folder, 0o755);
process.env.ONCEOVER_HOME = join(folder, 'home');
const stops: (() => Promise<unknown>)[] = [];

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function serve(argvFor: (port: number) => string[]): Promise<string> {
  const port = await freePort();
  const [program, ...args] = argvFor(port);
  const child = spawn(program!, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = new Promise((resolve) => child.once('error', resolve).once('exit', resolve));
  stops.push(() => (child.kill(), ended));
  const url = `http://127.0.0.1:${port}`;
  for (let attempt = 0; attempt < 300 && child.pid && child.exitCode === null; attempt++) {
    if (
      await fetch(`${url}/get.json`).then(
        ({ ok }) => ok,
        () => false,
      )
    )
      return url;
    await sleep(100);
  }
  throw new Error(`${program} ${args.join(' ')} did not start. Install it, or leave it out with --against.`);
}

function nginx(name: string, port: number, location: string, upstream = ''): string[] {
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${folder}/${name}-${kind};`,
  );
  const server = `server { listen 127.0.0.1:${port}; ${location} }`;
  const http = `access_log off; keepalive_requests 10000000; default_type application/json; ${temporary.join(' ')} ${upstream} ${server}`;
  writeFileSync(join(folder, name), `daemon off; pid ${folder}/${name}.pid; events {} http { ${http} }`);
  return ['nginx', '-e', 'stderr', '-c', join(folder, name)];
}

const orders = (count: number): string =>
  JSON.stringify({
    orders: Array.from({ length: count }, (_, index) => ({
      id: 1000 + index,
      customer: `Customer ${index}`,
      email: `customer${index}@example.com`,
      status: 'paid',
      total_cents: 4200 + index,
      created_at: '2026-01-31T12:00:00Z',
    })),
  });

const SMALL = orders(7);
writeFileSync(join(folder, 'get.json'), SMALL);
writeFileSync(join(folder, 'gzip.json'), gzipSync(SMALL));
writeFileSync(join(folder, 'large.json'), orders(7100));
writeFileSync(
  join(folder, 'post.lua'),
  `wrk.method = "POST"; wrk.body = [[${SMALL}]]; wrk.headers["Content-Type"] = "application/json"`,
);

const ORIGIN = `root ${folder}; location /gzip.json { add_header Content-Encoding gzip; } location /post.json { return 200 '${SMALL}'; }`;

function wrk(url: string, load: string): { requests: number; perSecond: number } {
  const script = load === 'post' ? ['-s', join(folder, 'post.lua')] : [];
  const args = [
    '-t1',
    '-c32',
    `-d${options.seconds}s`,
    '--timeout',
    '10s',
    '-H',
    'Authorization: Bearer 0123456789abcdef',
    ...script,
  ];
  const report = execFileSync('wrk', [...args, `${url}/${load}.json`], { encoding: 'utf8' });
  if (/Non-2xx|Socket errors/.test(report)) throw new Error(`Requests to ${url} failed:\n${report}`);
  return {
    requests: Number(/(\d+) requests in/.exec(report)![1]),
    perSecond: Number(/Requests\/sec: +([\d.]+)/.exec(report)![1]),
  };
}

function recorded(url: string, load: string): number {
  node(CLI, 'proxy', 'clear');
  const { requests, perSecond } = wrk(url, load);
  const { traces, lost, evicted } = JSON.parse(node(CLI, 'proxy', 'status', '--json'));
  if (lost + evicted > 0 || traces < requests) throw new Error(`${traces} of ${requests} requests are in the store.`);
  return perSecond;
}

try {
  const packages = ['mockttp@4.7.0', 'http-proxy-3@1.23.3'];
  execFileSync('npm', ['install', '--ignore-scripts', '--prefix', folder, ...packages], { stdio: 'ignore' });
  const origin = await serve((port) => nginx('origin', port, ORIGIN));
  const nodePeer = (name: string) => (port: number) => [
    process.execPath,
    'tools/bench/recorder-peer.js',
    name,
    folder,
    `${port}`,
    origin,
  ];
  const peers: Record<string, (port: number) => string[]> = {
    mitmdump: (port) =>
      `mitmdump -q --mode reverse:${origin} --listen-host 127.0.0.1 -p ${port} --set confdir=${folder}/mitm -w ${folder}/flows`.split(
        ' ',
      ),
    mockttp: nodePeer('mockttp'),
    'http-proxy-3': nodePeer('http-proxy-3'),
    nginx: (port) =>
      nginx(
        'proxy',
        port,
        'location / { proxy_pass http://origin; proxy_http_version 1.1; proxy_set_header Connection ""; }',
        `upstream origin { server ${new URL(origin).host}; keepalive 64; }`,
      ),
  };
  const ours = await serve((port) => [
    process.execPath,
    CLI,
    'proxy',
    'start',
    '--target',
    origin,
    '--port',
    `${port}`,
  ]);
  const lasting = stops.length;

  for (const load of options.loads.split(',')) {
    // Mockttp keeps every body in memory. So each load gets new peers, and 1 MB replies would still exhaust it.
    await Promise.all(stops.splice(lasting).map((stop) => stop()));
    const rivals: [string, string][] = [];
    for (const name of options.against.split(',').filter(Boolean))
      if (load !== 'large' || name !== 'mockttp') rivals.push([name, await serve(peers[name]!)]);
    const { onceover, ...others } = await race<string>(Number(options.rounds), {
      onceover: () => recorded(ours, load),
      ...Object.fromEntries(rivals.map(([name, url]) => [name, () => wrk(url, load).perSecond])),
    });
    const ratios = Object.entries(others).map(([name, rate]) => `${name} ${rate} (${(onceover! / rate).toFixed(2)}x)`);
    console.log(`${load}: onceover ${onceover} requests/s; ${ratios.join('; ')}`);
  }
} finally {
  await Promise.all(stops.map((stop) => stop()));
  rmSync(folder, { recursive: true });
}
