import { resolve } from 'node:path';
import { Scratch } from '@onceover/runner';
import { writeOutput } from '../formats/write-output.js';
import type { Context } from '../operation.js';
import type { Proof, Round } from './declarations.js';
import { playRound } from './demo-round.js';

const SCOPE = 'Three processes on one machine and one SQLite file, at the default TTL. The pause falls between writes.';

export async function handle(
  { rounds: wanted, evidence }: { rounds: number; evidence?: string },
  context: Context,
): Promise<Proof> {
  const scratch = new Scratch();
  const rounds: Round[] = [];
  try {
    while (rounds.length < wanted && rounds.every(({ passed }) => passed)) {
      const round = rounds.length + 1;
      rounds.push(
        await playRound(scratch, round, ({ text, ok }) => context.emit({ event: 'lease_step', round, text, ok })),
      );
    }
  } finally {
    scratch.close();
  }
  const proof: Proof = { version: 1, ok: rounds.every(({ passed }) => passed), scope: SCOPE, rounds };
  if (evidence !== undefined) await writeOutput(resolve(context.cwd, evidence), `${JSON.stringify(proof, null, 2)}\n`);
  return proof;
}
