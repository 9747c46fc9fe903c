import type { Publication, Receipt } from '@onceover/lease';
import { answer as answerQuestion } from '../lease/handlers.js';
import { withRole } from '../lease/with-role.js';
import type { Context } from '../operation.js';

export const outlet = (
  { role, limit }: { role: string; limit: number },
  context: Context,
): Promise<{ publications: Publication[] }> =>
  withRole({ role }, context, async (opened) => {
    const after = Math.max(0, (await opened.status()).counts.publications - limit);
    const publications: Publication[] = [];
    for await (const one of opened.watch({ after, once: true, signal: context.signal })) publications.push(one);
    return { publications };
  });

export const answer = (
  input: { role: string; question: string; source: string; text: string; other: boolean },
  context: Context,
): Promise<Receipt> => answerQuestion({ ...input, correct: false }, context);
