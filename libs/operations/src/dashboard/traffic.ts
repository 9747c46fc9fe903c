import { shown } from '../recorder/chaos.js';
import { lostRecords, withStore } from '../recorder/store.js';
import type { TrafficSummary } from './page-shapes.js';

/** All that the Traffic view shows beside its list, from one opening of the store. Each count reads only an index. */
export const handle = (): Promise<TrafficSummary> =>
  withStore((store, running) => {
    const counted = (filter: { status?: string; drifted?: boolean }): TrafficSummary['errors'] => {
      const { total, totalIsExact } = store.traces.list(filter, 1);
      return { total, totalIsExact };
    };
    return {
      traces: store.traces.count(),
      errors: counted({ status: 'errors' }),
      drifted: counted({ drifted: true }),
      lost: lostRecords(store, running),
      proxies: running.proxies,
      rules: store.rules.list().map(shown),
    };
  });
