import { OnceoverError } from '@onceover/contract';
import { isSpent } from '@onceover/faults';
import { commandProxies, startRecorder, type Settings } from '@onceover/recorder/recording';
import type { Context } from '../operation.js';
import type { Status, Stopped } from './proxy-declarations.js';
import type { Proxy } from './schemas.js';
import { badInput } from './inputs.js';
import { changeStore, explain, lostRecords, storePath, withOpenStore, withStore } from './store.js';

const WARNING_GAP_MS = 5000;

/** A person's proxy stays in the foreground. Another caller is answered at once, and its proxy lives on in this process. */
export async function start(
  input: { target: string; port?: number; allowHosts?: string[] },
  { caller, signal, emit }: Context,
): Promise<Proxy> {
  let warnedAt = 0;
  const recorder = await startRecorder({
    ...input,
    store: storePath(),
    onTrace: caller === 'model' ? (trace) => emit({ event: 'trace', trace }) : undefined,
    onLoss({ lost, error }) {
      if (Date.now() - warnedAt < WARNING_GAP_MS) return;
      warnedAt = Date.now();
      emit({ event: 'records_lost', lost, reason: error ?? 'unknown' });
    },
  }).catch(explain);
  const status = await recorder.sync();
  if (caller === 'model') void recorder.stopped.then(({ port }) => emit({ event: 'proxy_stopped', port }));
  if (caller !== 'person') return status;
  if (signal.aborted) return recorder.stop();
  signal.addEventListener('abort', () => void recorder.stop(), { once: true });
  emit({ event: 'recording', url: status.url, port: status.port, target: status.target, pid: status.pid });
  return recorder.stopped;
}

export const stop = ({ port }: { port?: number }): Promise<Stopped> =>
  withOpenStore(async (store) => {
    const { proxies, silent } = await commandProxies(store, 'stop', port);
    if (port !== undefined && proxies.length + silent.length === 0)
      throw new OnceoverError('not_found', `No proxy is on port ${port}. "onceover proxy status" lists them.`);
    return { stopped: proxies, silent };
  });

export const status = (): Promise<Status> =>
  withStore((store, running) => ({
    ...running,
    store: store.path,
    traces: store.traces.count(),
    bytes: store.usedBytes(),
    lost: lostRecords(store, running),
    evicted: store.counters().evicted,
    activeRules: store.rules.list().filter((rule) => !isSpent(rule)).length,
  }));

export const clear = (): Promise<{ traces: number; contracts: number }> => changeStore((store) => store.clear());

export const settings = ({ name, value }: { name?: string; value?: string }): Promise<Settings> =>
  changeStore((store) => {
    if (name !== undefined && value === undefined) throw badInput('value', `give ${name} its new value.`);
    if (name !== undefined) store.set(name, value!);
    return store.settings();
  });
