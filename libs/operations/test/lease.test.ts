import { expect, test } from 'vitest';
import { invoke, OPERATIONS } from '../src/index.js';

const from = (caller) => ({ caller, cwd: '.', examples: '.', signal: new AbortController().signal, emit() {} });

test.each(['model', 'page'])('a %s can neither answer nor choose the database', async (caller) => {
  const answering = invoke(OPERATIONS['lease.answer'], { question: 'q', text: 'Yes' }, from(caller));
  await expect(answering).rejects.toMatchObject({ code: 'forbidden' });
  const choosing = invoke(OPERATIONS['lease.status'], { db: 'elsewhere.db' }, from(caller));
  await expect(choosing).rejects.toMatchObject({ code: 'forbidden' });
});
