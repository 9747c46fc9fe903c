import { parentPort, workerData } from 'node:worker_threads';
import { describeError } from '../proxy/refusal.js';
import { TraceStore } from '../store/trace-store.js';
import { unpack } from './batch.js';
import type { Capture } from './capture.js';
import type { Job, Receipt } from './scribe.js';
import { Transcriber } from './transcriber.js';

const LOCK_WAIT_MS = 5000;
const HOUSEKEEPING_MS = 500;

const store = new TraceStore(workerData as string);
const transcriber = new Transcriber(store);
/** Lost, and not yet added to the store's own count. */
let uncounted = 0;
let housekeptAt = 0;
let idle: NodeJS.Timeout | undefined;
let isFailing = false;

store.database.pragma(`busy_timeout = ${LOCK_WAIT_MS}`);
store.database.pragma('wal_autocheckpoint = 4000');

/** Once a write has failed, the next ones do not wait for a lock: traffic must not crawl behind a stuck store. */
function setFailing(failing: boolean): void {
  if (failing !== isFailing) store.database.pragma(`busy_timeout = ${failing ? 0 : LOCK_WAIT_MS}`);
  isFailing = failing;
}

function write(captures: Capture[], mustSettle: boolean): Receipt {
  const receipt: Receipt = { lost: 0, uncounted };
  const ready = captures.flatMap((capture) => {
    try {
      return { trace: transcriber.transcribe(capture), replaces: capture.replaces };
    } catch (error) {
      Object.assign(receipt, {
        lost: receipt.lost + 1,
        error: `a record could not be read (${(error as Error).name})`,
      });
      return [];
    }
  });
  try {
    store.write(() => {
      for (const { trace, replaces } of ready) {
        if (replaces) store.traces.remove(trace.id);
        else if (trace.chaosRule) store.rules.countHit(trace.chaosRule);
        store.traces.add(trace);
      }
      store.count('lost', uncounted + receipt.lost);
      if (!mustSettle && Date.now() - housekeptAt < HOUSEKEEPING_MS) return;
      store.contracts.save();
      store.trim();
      transcriber.settings = store.settings();
      housekeptAt = Date.now();
    });
    uncounted = 0;
    setFailing(false);
  } catch (error) {
    uncounted += captures.length;
    Object.assign(receipt, { lost: captures.length, error: describeError(error) });
    setFailing(true);
  }
  return { ...receipt, uncounted };
}

parentPort!.on('message', ({ batch, then }: Job) => {
  clearTimeout(idle);
  parentPort!.postMessage(write(unpack(batch), then !== 'continue'));
  if (then === 'continue') idle = setTimeout(() => write([], true), HOUSEKEEPING_MS);
  if (then !== 'close') return;
  store.close();
  parentPort!.close();
});
