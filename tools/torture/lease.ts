// npm run torture -- [--backend sqlite|postgres] [--seed N] [--processes N] [--actions N] [--without-fencing]
import { parseArgs } from 'node:util';
import { torture } from './torture.js';

const { values } = parseArgs({
  options: {
    backend: { type: 'string', default: 'sqlite' },
    seed: { type: 'string', default: '1' },
    processes: { type: 'string', default: '12' },
    actions: { type: 'string', default: '1000' },
    'without-fencing': { type: 'boolean', default: false },
  },
});
const { backend } = values;
const numbers = { seed: Number(values.seed), processes: Number(values.processes), actions: Number(values.actions) };
if (backend !== 'sqlite' && backend !== 'postgres') throw new Error('--backend is sqlite or postgres.');
if (!Object.values(numbers).every(Number.isInteger) || numbers.processes < 2)
  throw new Error('--seed, --processes and --actions are whole numbers, with at least 2 processes.');

const { tally, account, violations } = await torture({ backend, ...numbers, hasFencing: !values['without-fencing'] });
const audited = (wanted: string): number => account.audit.filter(({ action }) => action === wanted).length;
const noted = (wanted: string): number => account.notes.filter(({ event }) => event === wanted).length;
console.table({
  ...tally,
  epochs: audited('acquire'),
  'refused tokens': audited('refuse'),
  reports: noted('reported'),
  answers: noted('answered'),
  withdrawals: noted('withdrew'),
  publications: account.outlet.length,
  'outages told': noted('error'),
  violations: violations.length,
  seconds: Math.round(process.uptime()),
});
for (const { rule, detail } of violations.slice(0, 10)) console.log(`${rule}: ${detail}`);
process.exitCode = violations.length > 0 ? 1 : 0;
