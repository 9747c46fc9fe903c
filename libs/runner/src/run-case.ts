import { randomBytes } from 'node:crypto';
import { EVIDENCE_VERSION, loadCase, parseCase } from '@onceover/contract';
import type { Case, CaseInput, Evidence, FaultChoice, Problem, RunResult } from '@onceover/contract';
import { FAULTS, isChosen } from '@onceover/faults';
import { judge } from '@onceover/scorer';
import { BrowserPool } from './browser/pool.js';
import { gather, type Gathered } from './gather.js';
import type { Progress } from './progress.js';
import { Run } from './run.js';
import { maskedExpectations, redactorFor } from './session/case-secrets.js';
import { problemOf } from './session/problem.js';
import { playContention } from './play/contention.js';
import type { Focus } from './play/plan.js';
import { storesOf } from './stores/locators.js';

export interface RunOptions extends Focus {
  /** In place of the case's own `faults:`. */
  faults?: FaultChoice[];
  /** A browser to share between runs. Without one, the run starts its own if it needs one, and ends it. */
  browsers?: BrowserPool;
  /** Ends the run at once: it then rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

const newRunId = (): string => randomBytes(6).toString('hex');

/** Runs a case and gives what was seen, masked and ready to store or judge. */
export async function gatherEvidence(testCase: Case, options: RunOptions = {}): Promise<Evidence> {
  const { signal, browsers, onProgress } = options;
  signal?.throwIfAborted();
  const { setup_required: message } = testCase;
  if (message)
    return unstartedEvidence({ name: testCase.name, file: testCase.file }, { code: 'setup_required', message });
  const began = new Date();
  const run = new Run(testCase, browsers ?? new BrowserPool(), !browsers);
  const redactor = redactorFor(testCase, run.secretKey);
  const { name, file, repeat, ignore, expect, app, control, contention } = testCase;
  const chosen = options.faults ?? testCase.faults;
  const header = {
    case: {
      name,
      file,
      repeat,
      ignore,
      ownControl: control && true,
      unfaulted: chosen?.length === 0,
      expect: maskedExpectations(expect, redactor),
    },
    startedAt: began.toISOString(),
    freshData: run.isIsolated || app.reset !== undefined,
  };
  const report = (progress: Progress): void => void (signal?.aborted || onProgress?.(progress));
  const gatherAll = async (): Promise<Gathered & Pick<Evidence, 'contention'>> => {
    const faults = FAULTS.filter((fault) => isChosen(fault, chosen));
    const contends = contention && isChosen({ name: 'contention' }, chosen);
    const walks = testCase.journey.length > 0 && (faults.length > 0 || !contends);
    const journey = walks ? await gather({ run, faults, focus: options, header, report }) : { scenarios: [], log: [] };
    return { ...journey, contention: contends ? await playContention(run, contention) : undefined };
  };

  let onAbort = (): void => {};
  const aborted = new Promise<never>((_, reject) => (onAbort = () => reject(signal!.reason)));
  signal?.addEventListener('abort', onAbort);
  let gathered: Gathered & Pick<Evidence, 'problem'>;
  try {
    gathered = await Promise.race([gatherAll(), aborted]);
  } catch (error) {
    signal?.throwIfAborted();
    gathered = { scenarios: [], log: [], problem: problemOf(error, { text: (text) => redactor.text(text), log: [] }) };
  } finally {
    signal?.removeEventListener('abort', onAbort);
    await run.close();
  }
  return {
    version: EVIDENCE_VERSION,
    id: newRunId(),
    ...header,
    durationMs: Date.now() - began.getTime(),
    stores: storesOf(testCase).map(({ name, kind, trustsApp }) => ({ name, kind, trustsApp })),
    blockedHosts: [...run.blockedHosts].sort(),
    ...gathered,
  };
}

/**
 * Runs a case and judges it. `source` is a case file, or a case as an object whose relative paths start at `folder`.
 * It rejects only for an invalid case or an aborted run: every other problem is an ERROR verdict.
 */
export async function runCase(
  source: string | CaseInput,
  options: RunOptions & { folder?: string } = {},
): Promise<RunResult> {
  const testCase = typeof source === 'string' ? await loadCase(source) : parseCase(source, options);
  return judge(await gatherEvidence(testCase, options));
}

/** The evidence of a run that could not begin, as with a file that is no valid case. */
export function unstartedEvidence(about: { name: string; file?: string }, { code, message }: Problem): Evidence {
  return {
    version: EVIDENCE_VERSION,
    id: newRunId(),
    case: { ...about, ignore: [] },
    startedAt: new Date().toISOString(),
    durationMs: 0,
    freshData: false,
    problem: { code, message },
    stores: [],
    scenarios: [],
    blockedHosts: [],
    log: [],
  };
}
