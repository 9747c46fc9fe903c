import { createRequire } from 'node:module';
import type { Readable, Writable } from 'node:stream';
import { OnceoverError } from '@onceover/contract';
import type { Browser, ConnectOverCDPTransport } from 'playwright-core';
import { inheritedEnvironment } from '../app/environment.js';
import { ProcessGroup } from '../host/group.js';
import { LogTail } from '../host/log-tail.js';
import type { Scratch } from '../host/scratch.js';
import { findBrowser, INSTALL_BROWSER } from './find.js';

const FLAGS = [
  '--headless --remote-debugging-pipe --no-startup-window --no-first-run --no-default-browser-check',
  // Nothing but a scenario's own pages may use the network: the default profile gets a proxy that does not exist.
  '--proxy-server=http://127.0.0.1:1 --disable-background-networking --disable-component-update --disable-sync',
  '--disable-quic --force-webrtc-ip-handling-policy=disable_non_proxied_udp --disable-field-trial-config',
  '--disable-breakpad --disable-crash-reporter --disable-extensions --password-store=basic --use-mock-keychain',
  '--disable-background-timer-throttling --disable-backgrounding-occluded-windows --disable-renderer-backgrounding',
  '--disable-back-forward-cache --disable-prompt-on-repost --allow-pre-commit-input --disable-hang-monitor',
  '--disable-features=HttpsUpgrades,PaintHolding,RenderDocument,Translate,OptimizationHints,MediaRouter',
  '--disable-gpu --disable-dev-shm-usage --mute-audio --hide-scrollbars',
].flatMap((flags) => flags.split(' '));

/** Chromium's debugging pipes carry JSON messages, each ended by a zero byte. */
function pipeTransport({ child, ended }: ProcessGroup): ConnectOverCDPTransport {
  const [input, output] = [child.stdio[3] as Writable, child.stdio[4] as Readable];
  const transport: ConnectOverCDPTransport = {
    send: (message) => void input.write(`${JSON.stringify(message)}\0`),
    close: () => void input.end(),
  };
  let partial = '';
  output.setEncoding('utf8').on('data', (chunk: string) => {
    const messages = chunk.split('\0');
    messages[0] = partial + messages[0];
    partial = messages.pop()!;
    // One message to a task: Playwright expects the promises that a message settles to run before the next.
    for (const message of messages) setImmediate(() => transport.onmessage?.(JSON.parse(message) as object));
  });
  for (const pipe of [input, output]) pipe.on('error', () => {});
  void ended.then(() => transport.onclose?.());
  return transport;
}

/**
 * Starts the browser as a process group of ours, and only then loads Playwright, which takes as long.
 * `whileLoading` is awaited in between, for work that other processes can do meanwhile.
 */
export async function launchBrowser(
  scratch: Scratch,
  whileLoading?: Promise<unknown>,
  sandbox = process.getuid?.() !== 0,
): Promise<Browser> {
  const program = findBrowser();
  const folder = scratch.folder('browser');
  const log = new LogTail();
  const argv = [program, ...FLAGS, `--user-data-dir=${folder}`, ...(sandbox ? [] : ['--no-sandbox'])];
  const env = { ...inheritedEnvironment(), HOME: process.env.HOME, TMPDIR: folder };
  const group = new ProcessGroup(scratch, { argv, cwd: folder, env, log, extraPipes: 2 });
  const transport = pipeTransport(group);
  await whileLoading;
  const { chromium } = createRequire(import.meta.url)('playwright-core') as typeof import('playwright-core');
  const connecting = chromium.connectOverCDP(transport, {
    artifactsDir: scratch.folder('artifacts'),
    isLocal: true,
    timeout: 0,
  });
  const limit = setTimeout(() => void group.kill(), 30_000);
  const browser = await Promise.race([connecting.catch(() => undefined), group.ended.then(() => undefined)]);
  clearTimeout(limit);
  if (browser) return browser;

  await group.kill();
  const output = log.lines.slice(-5).join('\n');
  // Containers, and Ubuntu for a downloaded browser, forbid the namespaces that the sandbox needs.
  if (sandbox && /sandbox|namespace/i.test(output)) return launchBrowser(scratch, undefined, false);
  throw new OnceoverError(
    'no_browser',
    `The browser ${program} ${group.ending?.text}. ${INSTALL_BROWSER}\n${output}`.trim(),
  );
}
