import { parentPort, workerData } from 'node:worker_threads';
import { describeError } from '../proxy/refusal.js';
import { TraceStore } from '../store/trace-store.js';
import type { Trace } from '../store/trace.js';
import { BatchBuilder, unpack, type Batch } from './batch.js';
import { Bulletin } from './bulletin.js';
import type { Job, Receipt } from './scribe.js';
import { Transcriber } from './transcriber.js';

const LOCK_WAIT_MS = 5000;
const HOUSEKEEPING_MS = 500;

const store = new TraceStore(workerData as string);
const transcriber = new Transcriber(store);
const bulletin = new Bulletin();
/** Lost, and not yet added to the store's own count. */
let uncounted = 0;
let housekeptAt = 0;
let idle: NodeJS.Timeout | undefined;
let isFailing = false;

store.database.pragma(`busy_timeout = ${LOCK_WAIT_MS}`);

/** Once a write has failed, the next ones do not wait for a lock: traffic must not crawl behind a stuck store. */
function setFailing(failing: boolean): void {
  if (failing !== isFailing) store.database.pragma(`busy_timeout = ${failing ? 0 : LOCK_WAIT_MS}`);
  isFailing = failing;
}

function* tracesIn(batch: Batch, receipt: Receipt): Generator<Trace> {
  for (const capture of unpack(batch)) {
    let trace: Trace;
    try {
      trace = transcriber.transcribe(capture);
    } catch (error) {
      receipt.lost++;
      receipt.error = `a record could not be read (${(error as Error).name})`;
      continue;
    }
    if (capture.replaces) store.traces.remove(trace.id);
    else if (trace.chaosRule) store.rules.countHit(trace.chaosRule);
    bulletin.note(trace);
    yield trace;
  }
}

function write(batch: Batch, mustSettle: boolean): Receipt {
  const receipt: Receipt = { lost: 0, uncounted };
  const notices = bulletin.begin();
  try {
    store.write(() => {
      store.traces.add(tracesIn(batch, receipt));
      store.count('lost', uncounted + receipt.lost);
      if (!mustSettle && Date.now() - housekeptAt < HOUSEKEEPING_MS) return;
      store.contracts.save();
      store.trim();
      transcriber.settings = store.settings();
      housekeptAt = Date.now();
    });
    uncounted = 0;
    receipt.notices = notices;
    setFailing(false);
  } catch (error) {
    uncounted += batch.count;
    Object.assign(receipt, { lost: batch.count, error: describeError(error) });
    setFailing(true);
  }
  return { ...receipt, uncounted };
}

parentPort!.on('message', ({ batch, then }: Job) => {
  clearTimeout(idle);
  parentPort!.postMessage(write(batch, then !== 'continue'));
  if (then === 'continue') idle = setTimeout(() => write(new BatchBuilder().build(), true), HOUSEKEEPING_MS);
  if (then !== 'close') return;
  store.close();
  parentPort!.close();
});
