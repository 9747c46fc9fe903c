import type { Entry } from '@onceover/lease';
import { bounded } from './bounded.js';
import { UNTRUSTED } from './results.js';
import type { Call, Toolbox } from './toolbox.js';

const SHOWN = 5;
const LONGEST_TEXT = 500;
/** Hermes moves longer context into a file. */
const LONGEST_EXCERPT = 8000;

const brief = ({ id, task, source, text, question }: Entry): object => ({
  id: question?.id ?? id,
  task,
  source,
  question: question?.text.slice(0, LONGEST_TEXT),
  text: text.slice(0, LONGEST_TEXT),
});

/** The latest answers and pending questions of the shared record. */
export async function excerpt(toolbox: Toolbox, call: Call): Promise<string | undefined> {
  const { answers, pending } = await toolbox.operate('lease.context', { limit: SHOWN }, call);
  if (answers.length + pending.length === 0) return undefined;
  const { data } = bounded({ answers: answers.map(brief), pending: pending.map(brief) }, LONGEST_EXCERPT);
  return `Onceover's shared record, in part; onceover_lease_context has more. ${UNTRUSTED}\n${JSON.stringify(data)}`;
}
