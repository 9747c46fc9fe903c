// Times every operation through every interface, on a usual home and on one ten times as large. Usage: main.ts [PATTERN]
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { OPERATIONS, type Operation, type OperationName } from '@onceover/operations';
import { race } from '../measure.js';
import { callsFor } from './calls.js';
import { viaCli, viaDashboard, viaHermes, viaLibrary, viaMcp, type Input, type Interface } from './interfaces.js';
import { buildWorkload } from './workload.js';

const wanted = new RegExp(process.argv[2] ?? '');
const times: Record<string, Record<string, number[]>> = {};
const untimed: Record<string, string> = {};

async function measure(folder: string, scale: number): Promise<void> {
  Object.assign(process.env, { ONCEOVER_HOME: join(folder, 'home'), HERMES_HOME: join(folder, 'hermes') });
  const workload = await buildWorkload(folder, 'http://127.0.0.1:9', scale);
  const interfaces: Record<string, Interface> = {};
  try {
    const openers = { library: viaLibrary, CLI: viaCli, Hermes: viaHermes, MCP: viaMcp, dashboard: viaDashboard };
    for (const [label, open] of Object.entries(openers)) interfaces[label] = await open(workload.project);
    for (const [name, given] of Object.entries(callsFor(workload, interfaces.library!, folder))) {
      if (typeof given === 'string') untimed[name] = given;
      if (typeof given === 'string' || !wanted.test(name)) continue;
      const { callers }: Operation = OPERATIONS[name as OperationName];
      const contenders = Object.entries(interfaces)
        .filter(([, { caller }]) => callers.includes(caller))
        .map(([label, via]) => {
          async function timed(): Promise<number> {
            const input = typeof given === 'function' ? await given(via) : (given as Input);
            const began = performance.now();
            await via.call(name as OperationName, input);
            return performance.now() - began;
          }
          return [label, timed] as const;
        });
      for (const [label, ms] of Object.entries(await race(3, Object.fromEntries(contenders))))
        ((times[name] ??= {})[label] ??= []).push(ms);
    }
  } finally {
    for (const { close } of Object.values(interfaces)) await close?.();
  }
}

for (const scale of [1, 10]) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'onceover-bench-')));
  await measure(folder, scale).finally(() => rmSync(folder, { recursive: true, force: true }));
}
console.log('Medians in ms: the usual size / ten times that.');
const cells = (row: Record<string, number[]>): object =>
  Object.fromEntries(Object.entries(row).map(([label, both]) => [label, both.join(' / ')]));
console.table(Object.fromEntries(Object.entries(times).map(([name, row]) => [name, cells(row)])));
for (const name of Object.keys(OPERATIONS))
  if (wanted.test(name) && !times[name]) console.log(`${name} ${untimed[name] ?? 'has no entry in calls.ts'}`);
