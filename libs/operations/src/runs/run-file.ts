import { basename, extname, resolve } from 'node:path';
import { CaseError, type RunResult } from '@onceover/contract';
import type { RunHistory } from '@onceover/experiments';
import { gatherEvidence, unstartedEvidence, type BrowserPool, type RunOptions } from '@onceover/runner';
import { tryLoad } from '../cases/validate.js';
import type { Context } from '../operation.js';
import { withLiveRun } from './live.js';

export interface Runner {
  context: Context;
  history: RunHistory;
  browsers?: BrowserPool;
  only?: Pick<RunOptions, 'faults' | 'write' | 'at'>;
}

/** Runs one case file and stores the run. A file that is no valid case is an ERROR like any other. */
export async function runFile(
  file: string,
  { context: { signal, emit }, history, browsers, only }: Runner,
): Promise<RunResult> {
  const loaded = await tryLoad(file);
  const result = await withLiveRun({ emit }, async (onProgress) =>
    history.record(
      loaded instanceof CaseError
        ? unstartedEvidence({ name: basename(file, extname(file)), file: resolve(file) }, loaded)
        : await gatherEvidence(loaded, { ...only, browsers, signal, onProgress }),
    ),
  );
  emit({ event: 'result', result });
  return result;
}
