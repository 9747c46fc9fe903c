// A home as it looks after some weeks of use, at any multiple of the usual size.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RunHistory } from '@onceover/experiments';
import { openCoordinator } from '@onceover/lease';
import { calls, HermesStore } from '../../../libs/transcript/test/hermes-store.js';
import { viaLibrary } from './interfaces.js';

export const USUAL = { traces: 5000, runs: 100, experiments: 10, cases: 20, files: 500, events: 1000, messages: 2000 };

export interface Workload {
  project: string;
  /** Of the API that the traces came from. */
  upstream: string;
  har: string;
  trace: string;
  run: string;
  experiment: string;
}

const NOUNS = ['orders', 'customers', 'invoices', 'products', 'shipments', 'refunds', 'coupons', 'reviews'];

function harEntry(upstream: string, index: number): object {
  const record = (id: number): object => ({
    id,
    name: `Record ${id}`,
    status: ['open', 'paid', 'sent'][id % 3],
    // One record in 500 has drifted.
    total: index % 500 === 499 ? `${id}.00` : id * 7,
    created_at: new Date(1.7e12 + id * 1e5).toISOString(),
  });
  const [isList, isWrite] = [index % 3 === 0, index % 7 === 0];
  const path = `/api/${NOUNS[index % NOUNS.length]}${isList || isWrite ? '' : `/${index}`}`;
  const reply = isList && !isWrite ? Array.from({ length: 12 }, (_, row) => record(index + row)) : record(index);
  const json = (value: object): object => ({ mimeType: 'application/json', text: JSON.stringify(value) });
  const headers = [{ name: 'Content-Type', value: 'application/json' }];
  return {
    startedDateTime: new Date(1.7e12 + index * 1000).toISOString(),
    time: 3 + (index % 20),
    request: {
      method: isWrite ? 'POST' : 'GET',
      url: upstream + path,
      headers: [...headers, { name: 'Authorization', value: `Bearer token-of-user-${index % 50}` }],
      postData: isWrite ? json(record(index)) : undefined,
    },
    response: { status: index % 97 === 96 ? 404 : 200, headers, content: json(reply) },
  };
}

function writeProject(project: string, scale: number): void {
  mkdirSync(join(project, 'src'), { recursive: true });
  cpSync('apps/examples/dist', join(project, 'dist'), { recursive: true });
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  const example = readFileSync('apps/examples/cases/checkout-api-broken.yaml', 'utf8');
  const text = example.replace('../dist', 'dist');
  for (let index = 0; index < USUAL.cases * scale; index++) writeFileSync(join(project, `case-${index}.yaml`), text);
  const campaign = Array.from({ length: 10 * scale }, (_, index) => `  - contract: case-${index}.yaml\n`);
  writeFileSync(join(project, 'nightly.yaml'), `cases:\n${campaign.join('')}`);
  for (let index = 0; index < USUAL.files * scale; index++)
    writeFileSync(join(project, 'src', `module-${index}.js`), `export default ${index};\n`);
  const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.test'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']])
    execFileSync('git', [...identity, ...args], { cwd: project, stdio: 'ignore' });
}

async function fillLease(home: string, events: number): Promise<void> {
  const coordinator = await openCoordinator(join(home, 'lease.db'));
  const role = coordinator.role();
  for (let index = 0; index < events; index++) {
    const kind = index % 10 === 0 ? 'question' : undefined;
    await role.report({ id: `seed-${index}`, source: 'ada', task: `task-${index % 20}`, kind, text: `Step ${index}` });
  }
  const hold = (await role.hold('seeder'))!;
  for (let sent = 0; sent < events; sent += 1000) await role.publish(hold.token);
  await hold.release();
  await coordinator.close();
}

function fillConversation(hermesHome: string, messages: number): void {
  mkdirSync(hermesHome);
  const store = new HermesStore(hermesHome, '26', 'OFF');
  store.database.transaction(() => {
    store.session('long');
    for (let id = 1; id <= messages; id++) {
      const role = ['user', 'assistant', 'tool', 'assistant'][(id - 1) % 4]!;
      const text = `Message ${id}: the retry path was checked against the saved rows.`;
      store.say('long', role, role === 'tool' ? JSON.stringify({ output: text, exit_code: 0 }) : text, {
        id,
        timestamp: id,
        tool_calls: id % 4 === 2 ? calls([`call_${id}`, 'terminal', { command: 'npm test' }]) : null,
        tool_call_id: role === 'tool' ? `call_${id - 1}` : null,
      });
    }
  })();
  store.database.close();
}

/** Fills ONCEOVER_HOME and HERMES_HOME. */
export async function buildWorkload(folder: string, upstream: string, scale: number): Promise<Workload> {
  const [project, har] = [join(folder, 'project'), join(folder, 'traffic.har')];
  const { call } = viaLibrary(project);
  writeProject(project, scale);
  const entries = Array.from({ length: USUAL.traces * scale }, (_, index) => harEntry(upstream, index));
  writeFileSync(har, JSON.stringify({ log: { version: '1.2', entries } }));
  await call('traces.import', { file: har });
  await fillLease(process.env.ONCEOVER_HOME!, USUAL.events * scale);
  fillConversation(process.env.HERMES_HOME!, USUAL.messages * scale);

  const firstOf = async (name: 'traces.list' | 'list', key: string): Promise<string> =>
    ((await call(name, {})) as Record<string, { id: string }[]>)[key]![0]!.id;
  await call('run', { cases: ['case-0.yaml'] });
  const run = await firstOf('list', 'runs');
  const history = await RunHistory.open(process.env.ONCEOVER_HOME!);
  const { evidence } = await history.find(run);
  for (let index = 1; index < USUAL.runs * scale; index++) await history.record({ ...evidence, id: `run-${index}` });
  await history.close();

  let prepared!: { id: string; plan: { digest: string } };
  for (let index = 0; index < USUAL.experiments * scale; index++) {
    const input = { case: 'case-0.yaml', intent: `Promise ${index}`, faults: ['after_commit'] };
    prepared = (await call('experiment.prepare', input)) as typeof prepared;
  }
  await call('experiment.run', { id: prepared.id, approve: prepared.plan.digest });
  return { project, upstream, har, run, trace: await firstOf('traces.list', 'traces'), experiment: prepared.id };
}
