import { createInterface } from 'node:readline/promises';
import { describePlan, type Context } from '@onceover/operations';
import { plain } from './render/style.js';

const ask: NonNullable<Context['confirm']> = async (plan) => {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close the prompt, and are a no.
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  process.stderr.write(`${plain(describePlan(plan))}\n`);
  const answer = await Promise.race([terminal.question('Run this plan? [y/N] ').catch(() => ''), closed]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
};

/** Only someone who can see the plan, and type, is asked. A "yes" from a pipe approves nothing. */
export const confirmAtTerminal = process.stdin.isTTY && process.stderr.isTTY ? ask : undefined;
