import { setTimeout as sleep } from 'node:timers/promises';
import { describeError } from '../proxy/refusal.js';
import { startProxy } from '../proxy/start-proxy.js';
import type { RunningProxy } from '../proxy/types.js';
import { RecorderError } from '../recorder-error.js';
import { TraceStore } from '../store/trace-store.js';
import { admission } from './admission.js';
import type { TraceNotice } from './bulletin.js';
import { copyLimitFor } from './capture.js';
import { serveControl, type ProxyStatus } from './control.js';
import { Scribe, type Receipt } from './scribe.js';
import { Tap } from './tap.js';
import { guardedLookup, parseTarget } from './target-policy.js';

export interface RecorderOptions {
  target: string;
  /** The path of the trace store. */
  store: string;
  port?: number;
  /** Names besides loopback's that a request's Host and Origin may have. */
  allowHosts?: string[];
  onLoss?(losses: Receipt): void;
  /** Hears of stored traces: in each second, at most 20 plain and 10 drifted ones. */
  onTrace?(notice: TraceNotice): void;
}

export interface Recorder {
  url: string;
  port: number;
  /** Stores all that has been seen, and puts the store's rules, settings and contracts in force. */
  sync(): Promise<ProxyStatus>;
  /** Gives requests in flight a second to end, then stores everything. */
  stop(): Promise<ProxyStatus>;
  /** Resolves once it has stopped, whichever process asked. */
  stopped: Promise<ProxyStatus>;
}

const GRACE_MS = 1000;

/** A reverse proxy on 127.0.0.1 that records, audits and injects faults. */
export async function startRecorder(options: RecorderOptions): Promise<Recorder> {
  const target = parseTarget(options.target);
  // undici takes longer to load than most commands take to run, and only a proxy needs it.
  const { pooledPass } = await import('./pooled-pass.js');
  const store = new TraceStore(options.store);
  const scribe = new Scribe(options.store, options.onLoss, options.onTrace);
  const tap = new Tap(target.origin, scribe, copyLimitFor(store.settings()));
  const lookup = guardedLookup();
  const pool = pooledPass(target, lookup);
  const startedAt = new Date().toISOString();
  let proxy: RunningProxy | undefined;
  let closeControl: (() => Promise<void>) | undefined;
  let stopping: Promise<ProxyStatus> | undefined;
  let announceStop!: (status: Promise<ProxyStatus>) => void;

  function status(): ProxyStatus {
    const { url = '', port = 0 } = proxy ?? {};
    const counts = { requests: tap.requests, open: tap.open.size, ...scribe.losses };
    return { url, port, target: target.href.replace(/\/+$/, ''), pid: process.pid, startedAt, ...counts };
  }

  const arm = (): void =>
    tap.chaos.arm(
      store.rules.list().filter(({ port }) => !port || port === proxy!.port),
      store.rules.claim,
    );

  async function sync(): Promise<ProxyStatus> {
    if (stopping) return stopping;
    arm();
    tap.announceOpen();
    await scribe.send('settle');
    return status();
  }

  async function shutDown(): Promise<ProxyStatus> {
    await Promise.race([tap.emptied(), sleep(GRACE_MS, undefined, { ref: false })]);
    await proxy?.close();
    await pool.close();
    // Requests that were waiting for the store to catch up end as soon as it has.
    await scribe.send('settle');
    await Promise.race([tap.emptied(), sleep(GRACE_MS, undefined, { ref: false })]);
    tap.announceOpen();
    await scribe.close();
    const controlClosed = closeControl?.();
    store.close();
    announceStop(Promise.resolve(controlClosed).then(status));
    return status();
  }

  const stopped = new Promise<ProxyStatus>((resolve) => (announceStop = resolve));
  const stop = (): Promise<ProxyStatus> => (stopping ??= shutDown());
  try {
    await scribe.send('settle');
    const { handle, onUpgrade, copyLimit } = tap;
    const admit = admission(options.allowHosts ?? []);
    const { shortcut } = pool;
    proxy = await startProxy({
      port: options.port,
      target: target.href,
      lookup,
      admit,
      shortcut,
      handle,
      onUpgrade,
      copyLimit,
    });
    closeControl = await serveControl(store, proxy.url, (command) => (command === 'stop' ? stop() : sync()));
    arm();
    return { url: proxy.url, port: proxy.port, sync, stop, stopped };
  } catch (error) {
    await stop();
    const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    if (isTaken)
      throw new RecorderError('port_taken', `Port ${options.port} is taken. Choose another, or leave it out.`);
    throw new RecorderError('proxy_failed', `The proxy did not start: ${describeError(error)}`);
  }
}
