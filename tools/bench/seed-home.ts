// Fills ONCEOVER_HOME, which must hold a run: seed-home.ts RUNS TRACES
import { join } from 'node:path';
import { RunHistory } from '@onceover/experiments';
import { TraceStore } from '@onceover/recorder/recording';
import { seedTraces } from './seed-traces.js';

const [runs = 0, traces = 0] = process.argv.slice(2).map(Number);
const history = await RunHistory.open(process.env.ONCEOVER_HOME!);
const copy = history.store.prepare(`INSERT INTO runs (id, name, file, started_at, verdict, result, evidence)
  SELECT lower(hex(randomblob(6))), name, file, started_at, verdict, result, evidence FROM runs LIMIT 1`);
history.store.transaction(() => {
  for (let made = 0; made < runs; made++) copy.run();
})();
await history.close();

const store = new TraceStore(join(history.home, 'traces.db'));
seedTraces(store, traces);
store.close();
