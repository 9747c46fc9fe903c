import { createInterface } from 'node:readline/promises';
import { describePlan, type Context } from '@onceover/operations';
import { plain } from './render/style.js';

async function prompt(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close the prompt, and are a no.
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(question).catch(() => ''), closed]);
  terminal.close();
  return answer.trim();
}

const confirm: NonNullable<Context['confirm']> = async (plan) => {
  process.stderr.write(`${plain(describePlan(plan))}\n`);
  return /^y(es)?$/i.test(await prompt('Run this plan? [y/N] '));
};

/** Only someone who can see the plan, and type, is asked. A "yes" from a pipe approves nothing. */
const isAttended = process.stdin.isTTY && process.stderr.isTTY;
export const confirmAtTerminal = isAttended ? confirm : undefined;
export const askAtTerminal: Context['ask'] = isAttended ? (question) => prompt(`${question}\n> `) : undefined;
