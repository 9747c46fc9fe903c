import { join } from 'node:path';
import { isWriteMethod, OnceoverError } from '@onceover/contract';
import { fromHar, TraceStore, Transcriber, type Trace, type TraceFilter } from '@onceover/recorder/recording';
import { Scratch } from '@onceover/runner';
import { readHar } from '../files.js';
import { badInput } from '../inputs.js';
import { withStore } from '../store.js';

const MOST_TRACES = 2000;

function ofOneApp(store: TraceStore, filter: TraceFilter): Trace[] {
  if (store.traces.count(filter) > MOST_TRACES)
    throw new OnceoverError(
      'too_large',
      `That is over ${MOST_TRACES} exchanges. Narrow it to one action, as with --since 2m.`,
    );
  const traces = [...store.traces.each(filter)];
  const written = [...new Set(traces.filter(({ method }) => isWriteMethod(method)).map(({ upstream }) => upstream))];
  if (written.length > 1) throw badInput('upstream', `name one of ${written.join(', ')}.`);
  return traces.filter(({ upstream }) => upstream === written[0]);
}

export const recordedTraces = (filter: TraceFilter): Promise<Trace[]> => withStore((store) => ofOneApp(store, filter));

/** The file is masked like live traffic, in a store that is thrown away. */
export async function harTraces(file: string, cwd: string, filter: TraceFilter): Promise<Trace[]> {
  const captures = fromHar(await readHar(file, cwd));
  const scratch = new Scratch();
  const store = new TraceStore(join(scratch.path, 'traces.db'));
  try {
    store.set('max_body_chars', String(256 * 1024));
    new Transcriber(store).keep(captures);
    return ofOneApp(store, filter);
  } finally {
    store.close();
    scratch.close();
  }
}
