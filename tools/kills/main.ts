// npm run kills -- [--seed N] [--turns N] [--only WORD]
import { parseArgs } from 'node:util';
import { killLoop } from './kill-loop.js';
import { VICTIMS } from './victims.js';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    turns: { type: 'string', default: '25' },
    only: { type: 'string', default: '' },
  },
});
const victims = Object.keys(VICTIMS).filter((name) => name.includes(values.only));
const kills = await killLoop({ seed: Number(values.seed), turns: Number(values.turns), victims });
console.table({ ...kills, total: Object.values(kills).reduce((sum, count) => sum + count, 0) });
