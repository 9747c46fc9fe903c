// What each operation is timed with.
import { join } from 'node:path';
import type { OperationName } from '@onceover/operations';
import type { Input, Interface } from './interfaces.js';
import type { Workload } from './workload.js';

/** A function makes a fresh input for each call, and is not timed. A text says why there is no timing here. */
type Call = Input | ((via: Interface) => Input | Promise<Input>) | string;

const RUNS_AN_APP = 'runs an app: see the runs and hermes suites';
const STAYS = 'goes on until it is stopped';
const WAITS = 'waits for a person or another agent';

export function callsFor(
  workload: Workload,
  { call }: Interface,
  scratch: string,
): Partial<Record<OperationName, Call>> {
  const { experiment, project, run, trace, har } = workload;
  let made = 0;
  const fresh = (): string => `fresh-${++made}`;
  const out = (): string => join(scratch, fresh());
  const idOf = async (name: OperationName, input: Input): Promise<string> =>
    ((await call(name, input)) as { id: string }).id;
  // A model always speaks under its host's name.
  const speaker = ({ caller }: Interface): Input => (caller === 'model' ? {} : { source: 'ada' });
  async function question(via: Interface): Promise<string> {
    const id = fresh();
    await via.call('lease.report', { id, ...speaker(via), task: 'shop', kind: 'question', text: 'Refund?' });
    return id;
  }
  async function bundle(): Promise<string> {
    const file = out();
    await call('experiment.export', { id: experiment, out: file });
    return file;
  }
  const rule = { fault: 'latency', route: '/nowhere', latencyMs: 100 };

  return {
    demo: RUNS_AN_APP,
    run: RUNS_AN_APP,
    compare: RUNS_AN_APP,
    'experiment.run': RUNS_AN_APP,
    'campaign.run': RUNS_AN_APP,
    'demo.recorder': RUNS_AN_APP,
    'demo.lease': RUNS_AN_APP,
    init: WAITS,
    approve: WAITS,
    'lease.handover': WAITS,
    dashboard: STAYS,
    mcp: STAYS,
    'hermes.relay': STAYS,
    'lease.run': STAYS,
    'proxy.start': STAYS,
    'proxy.stop': 'needs a running proxy',
    'proxy.clear': 'would empty the workload',
    import: "needs one of CrashLab's cases",
    replay: 'needs approval, and takes as long as its upstream',

    validate: { cases: [project] },
    list: {},
    report: { id: run },
    'campaign.list': {},
    'campaign.validate': { campaign: 'nightly.yaml' },
    schema: {},
    doctor: {},
    'hermes.install': () => ({ out: out() }),
    'experiment.status': { id: experiment },
    'experiment.report': { id: experiment },
    'experiment.audit': { id: experiment, session: 'long' },
    'experiment.list': {},
    'experiment.watch': { id: experiment },
    'experiment.export': { id: experiment },
    'experiment.import': async () => ({ bundle: await bundle() }),
    'experiment.prepare': () => ({ case: 'case-1.yaml', intent: fresh() }),
    record: () => ({ file: `${out()}.yaml`, traces: true, start: 'node server.js', until: '2023-11-14T22:14:00Z' }),
    'proxy.status': {},
    'proxy.settings': {},
    'traces.list': { text: 'in no trace' },
    'traces.show': { id: trace },
    'traces.curl': { id: trace },
    'traces.export': { method: 'POST' },
    drift: {},
    'drift.openapi': {},
    'drift.check': {},
    'drift.route': { template: '/api/orders/{id}' },
    'drift.accept': { route: 'coupons' },
    'chaos.add': rule,
    'chaos.list': {},
    'chaos.remove': async () => ({ id: await idOf('chaos.add', rule) }),
    'chaos.clear': {},
    'lease.report': (via) => ({ id: fresh(), ...speaker(via), task: 'shop', text: 'Done' }),
    'lease.answer': async (via) => ({ question: await question(via), text: 'yes' }),
    'lease.withdraw': async (via) => ({ question: await question(via), ...speaker(via) }),
    async 'lease.wait'(via) {
      const id = await question(via);
      await call('lease.answer', { question: id, text: 'yes' });
      return { question: id };
    },
    'lease.status': {},
    'lease.context': {},
    'lease.watch': { once: true },
    'lease.audit': {},
    'transcript.list': {},
    'transcript.show': { session: 'long' },
    'transcript.rows': { session: 'long' },
    'transcript.output': { session: 'long', row: 3 },
    'transcript.search': { text: 'in no message' },
    'transcript.export': () => ({ session: 'long', out: out() }),
    // Last, since it adds to the traces.
    'traces.import': { file: har },
  };
}
