import { OnceoverError } from '@onceover/contract';
import {
  fromHar,
  toCurl,
  toHar,
  toHarEntry,
  Transcriber,
  type Trace,
  type TracePage,
} from '@onceover/recorder/recording';
import type { Context } from '../operation.js';
import type { Filters } from './schemas.js';
import { readHar } from './files.js';
import { badInput, filterOf } from './inputs.js';
import { changeStore, withStore } from './store.js';

const LARGEST_EXPORT_MIB = 128;
const LONGEST_LISTED_PATH = 200;

export const list = ({ limit, before, ...filters }: Filters & { limit: number; before?: string }): Promise<TracePage> =>
  withStore((store) => {
    if (before && !/^t[\da-f]+$/.test(before))
      throw badInput('before', 'expected the id of a trace, as a page ends with.');
    const page = store.traces.list({ ...filterOf(filters), before }, limit);
    for (const row of page.traces)
      if (row.path.length > LONGEST_LISTED_PATH) row.path = `${row.path.slice(0, LONGEST_LISTED_PATH)}…`;
    return page;
  });

export const show = ({ id }: { id: string }): Promise<Trace> => withStore((store) => store.traces.get(id));

export const curl = ({ id }: { id: string }): Promise<{ command: string }> =>
  withStore((store) => ({ command: toCurl(store.traces.get(id)) }));

export const exportHar = (filters: Filters): Promise<object> =>
  withStore((store) => {
    const entries: object[] = [];
    let size = 0;
    for (const trace of store.traces.each(filterOf(filters))) {
      entries.push(toHarEntry(trace));
      size += JSON.stringify(entries.at(-1)).length;
      if (size > LARGEST_EXPORT_MIB * 2 ** 20)
        throw new OnceoverError(
          'too_large',
          `The export is over ${LARGEST_EXPORT_MIB} MiB. Narrow it, as with --since or --path.`,
        );
    }
    return toHar(entries);
  });

export const importHar = (
  { file }: { file: string },
  { cwd }: Context,
): Promise<{ imported: number; drifted: number }> =>
  changeStore(async (store) => {
    const traces = new Transcriber(store).keep(fromHar(await readHar(file, cwd)));
    return { imported: traces.length, drifted: traces.filter(({ drifted }) => drifted).length };
  });
