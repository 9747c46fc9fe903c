import { Worker } from 'node:worker_threads';
import { describeError } from '../proxy/refusal.js';
import { BatchBuilder, type Batch } from './batch.js';
import type { TraceNotice } from './bulletin.js';
import type { Capture } from './capture.js';

export interface Job {
  batch: Batch;
  /** After `settle`, what was learned is in the store too, and the store's settings are in force. */
  then: 'continue' | 'settle' | 'close';
}

export interface Receipt {
  lost: number;
  uncounted: number;
  error?: string;
  notices?: TraceNotice[];
}

const BATCH_MS = 10;
const MOST_WAITING_BYTES = 8 * 2 ** 20;

function startWorker(storePath: string): Worker {
  // A small young generation keeps the thread's memory down.
  const options = { workerData: storePath, resourceLimits: { maxYoungGenerationSizeMb: 16 } };
  if (!import.meta.url.endsWith('.ts')) return new Worker(new URL('./scribe.worker.js', import.meta.url), options);
  // From source, as in tests.
  const [loader, source] = ['tsx/esm/api', new URL('./scribe.worker.ts', import.meta.url)].map((at) =>
    JSON.stringify(at),
  );
  const script = `import(${loader}).then(({ register }) => (register(), import(${source})))`;
  return new Worker(script, { ...options, eval: true, execArgv: ['--conditions=@onceover/source'] });
}

/** Hands captures to a thread that masks, audits and stores them, so that none of that holds up traffic. */
export class Scribe {
  /** Records that could not be stored, and how many of those the store does not know of. */
  readonly losses: Receipt = { lost: 0, uncounted: 0 };
  readonly #worker: Worker;
  readonly #onLoss?: (losses: Receipt) => void;
  readonly #sent: { count: number; weight: number; done(): void }[] = [];
  #queue = new BatchBuilder();
  #waitingWeight = 0;
  #timer?: NodeJS.Timeout;
  #room?: { opened: Promise<void>; open(): void };
  #stopped?: string;

  constructor(storePath: string, onLoss?: (losses: Receipt) => void, onTrace?: (notice: TraceNotice) => void) {
    this.#onLoss = onLoss;
    this.#worker = startWorker(storePath)
      .on('message', (receipt: Receipt) => this.#acknowledge(receipt))
      .on('message', ({ notices }: Receipt) => onTrace && notices?.forEach((notice) => onTrace(notice)))
      .on('error', (error) => (this.#stopped = describeError(error)))
      .on('exit', () => {
        this.#stopped ??= 'the recorder has stopped';
        this.#writeOff();
      });
  }

  add(capture: Capture): void {
    this.#waitingWeight += this.#queue.add(capture);
    this.#timer ??= setTimeout(() => void this.send('continue'), BATCH_MS);
  }

  /** A promise, if the thread is so far behind that new requests should wait for it. */
  backlog(): Promise<void> | undefined {
    if (this.#waitingWeight < MOST_WAITING_BYTES) return undefined;
    if (!this.#room) {
      let open!: () => void;
      this.#room = { opened: new Promise((resolve) => (open = resolve)), open };
    }
    return this.#room.opened;
  }

  /** Resolves when all that was added so far is stored, or counted as lost. */
  send(then: Job['then']): Promise<void> {
    clearTimeout(this.#timer);
    const [batch, weight] = [this.#queue.build(), this.#queue.weight];
    [this.#queue, this.#timer] = [new BatchBuilder(), undefined];
    return new Promise((done) => {
      this.#sent.push({ count: batch.count, weight, done });
      if (this.#stopped) return this.#writeOff();
      this.#worker.postMessage({ batch, then } satisfies Job, [batch.bodies.buffer]);
    });
  }

  async close(): Promise<void> {
    const exited = this.#stopped ? undefined : new Promise((resolve) => this.#worker.once('exit', resolve));
    await this.send('close');
    await exited;
  }

  #writeOff(): void {
    for (const { count } of [...this.#sent])
      this.#acknowledge({ lost: count, uncounted: this.losses.uncounted + count, error: this.#stopped });
  }

  #acknowledge({ lost, uncounted, error }: Receipt): void {
    const { weight, done } = this.#sent.shift()!;
    this.#waitingWeight -= weight;
    Object.assign(this.losses, { lost: this.losses.lost + lost, uncounted }, lost > 0 && { error });
    if (lost > 0) this.#onLoss?.(this.losses);
    if (this.#waitingWeight < MOST_WAITING_BYTES) {
      this.#room?.open();
      this.#room = undefined;
    }
    done();
  }
}
