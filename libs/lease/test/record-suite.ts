import fc from 'fast-check';
import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import { eventually, LONG, open, question, refusal, reply, speak, update } from './fixture.js';

const ids = (entries) => entries.map(({ id }) => id);

async function drain(role, limit?) {
  await role.publish(await role.acquire('speaker', LONG), limit);
  return role.publications({ limit: 1000 });
}

async function collect(publications) {
  const all = [];
  for await (const { seq } of publications) all.push(seq);
  return all;
}

export function recordSuite(fresh) {
  describe('reports', () => {
    test('a retry is harmless, even from a new conversation, and other content conflicts', async () => {
      const role = await open(await fresh());
      expect(await role.report(update('u', { conversation: 'one' }))).toEqual({
        id: 'u',
        duplicate: false,
        speaker: null,
      });
      expect(await role.report(update('u', { conversation: 'two' }))).toMatchObject({ duplicate: true });
      for (const change of [{ text: 'Other' }, { task: 'other' }, { kind: 'question' }])
        await expect(role.report(update('u', change))).rejects.toMatchObject(refusal('conflict', /new id/));
      expect(await drain(role)).toMatchObject([{ seq: 1, speaker: 'speaker', epoch: 1, conversation: 'one' }]);
      expect(await role.report(update('v'))).toMatchObject({ speaker: 'speaker' });
    });

    test('each source has its own ids', async () => {
      const role = await open(await fresh());
      await role.report(question('q1'));
      await role.report(question('q1', { source: 'bob', text: 'Something else?' }));
      await expect(role.answer(reply('q1', 'Yes'))).rejects.toMatchObject(refusal('bad_input', /ada, bob/));
      await role.answer(reply('q1', 'Yes', { source: 'bob' }));
      expect((await role.context()).pending).toMatchObject([{ source: 'ada' }]);
    });

    test('three agents with one question ask once, and all hear the answer', async () => {
      const role = await open(await fresh());
      await role.report(question('a', { text: 'Drop the index?' }));
      const second = await role.report(question('b', { source: 'bob', text: ' Drop  the index?\n' }));
      await role.report(question('c', { source: 'cy', text: 'Drop the index?' }));
      expect(second.sameAs).toEqual({ id: 'a', source: 'ada' });
      await role.withdraw({ question: 'a', source: 'ada' });
      expect(ids(await drain(role))).toEqual(['a']);
      const waiting = ['b', 'c'].map((id) => role.waitForAnswer({ question: id }));
      await role.answer(reply('a', 'No'));
      expect(await Promise.all(waiting)).toMatchObject(Array(2).fill({ state: 'answered', answer: { text: 'No' } }));
      // An old answer is never taken for a new question's.
      expect(await role.report(question('d', { text: 'Drop the index?' }))).not.toHaveProperty('sameAs');
    });

    test.each([
      [{ text: ' ' }, /text: is blank/],
      [{ text: 'x'.repeat(8001) }, /over 8000/],
      [{ id: 'a\0' }, /id: holds a NUL/],
      [{ task: '\ud800' }, /surrogate/],
      [{ source: undefined }, /source/],
      [{ kind: 'answer' }, /update or question/],
      [{ options: ['a'] }, /only a question/],
      [{ colour: 'red' }, /colour: is unknown/],
    ])('bad input %# is refused', async (change, message) => {
      const role = await open(await fresh());
      await expect(role.report(update('u', change))).rejects.toMatchObject(refusal('bad_input', message));
    });

    test('text stays text, and secrets are masked before they are stored', async () => {
      const role = await open(await fresh(), { secrets: ['open sesame'] });
      const text = `It's "fine"; DROP TABLE lease_events; -- $1 ? ${'🦊'.repeat(7000)}`;
      await role.report(question('q', { text }));
      await drain(role);
      await role.answer(reply('q', 'Use password=hunter2hunter2 or open sesame'));
      expect(await role.answer(reply('q', 'Use password=hunter2hunter2 or open sesame'))).toMatchObject({
        duplicate: true,
      });
      expect((await drain(role))[0].text).toBe(text);
      const token = await role.acquire('speaker');
      const stored = JSON.stringify(
        (await role.fence(token, (db) => sql`SELECT * FROM lease_events`.execute(db))).rows,
      );
      expect(stored).toContain('password=[secret:');
      expect(stored).not.toMatch(/hunter2|sesame/);
    });
  });

  describe('questions', () => {
    test('an answer is kept until it is corrected, and a snapshot keeps what was known then', async () => {
      const role = await open(await fresh());
      await role.report(question('q'));
      await role.report(question('other'));
      const { id } = await role.answer(reply('q', 'Yes'));
      expect(await role.answer(reply('q', 'Yes'))).toEqual({ id, duplicate: true });
      await expect(role.answer(reply('q', 'No'))).rejects.toMatchObject(refusal('conflict', /olga has already/));
      await expect(role.answer(reply('other', 'Yes', { id }))).rejects.toMatchObject(refusal('conflict'));
      await drain(role);
      await role.answer(reply('q', 'No', { correct: true }));
      expect(await role.answer(reply('q', 'Yes'))).toEqual({ id, duplicate: true });
      const published = await drain(role);
      expect(published.map(({ text, knownAnswers }) => [text, knownAnswers.map((known) => known.text)])).toEqual([
        ['Text of other', ['Yes']],
        ['Yes', ['Yes']],
        ['No', ['No']],
      ]);
      await role.answer(reply('q', 'Yes', { correct: true }));
      expect((await role.context()).answers).toMatchObject([{ text: 'Yes', source: 'olga' }]);
    });

    test('only a question can be answered, with one of its options unless marked otherwise', async () => {
      const role = await open(await fresh());
      await role.report(update('u'));
      await role.report(question('q', { options: ['keep', 'drop'] }));
      await expect(role.answer(reply('u', 'keep'))).rejects.toMatchObject(refusal('not_found'));
      await expect(role.answer(reply('q', 'kep'))).rejects.toMatchObject(refusal('bad_input', /"keep", "drop"/));
      expect(await role.answer(reply('q', 'Neither', { other: true }))).toMatchObject({ duplicate: false });
    });

    test('a withdrawal is published only if its question was', async () => {
      const role = await open(await fresh());
      await role.report(question('heard'));
      await drain(role);
      await role.report(question('unheard'));
      await expect(role.withdraw({ question: 'heard', source: 'bob' })).rejects.toMatchObject(refusal('not_found'));
      const waiting = role.waitForAnswer({ question: 'heard' });
      for (const id of ['heard', 'unheard']) await role.withdraw({ question: id, source: 'ada', reason: 'Found it' });
      expect(await role.withdraw({ question: 'heard', source: 'ada' })).toMatchObject({ duplicate: true });
      expect(await waiting).toEqual({ state: 'withdrawn' });
      expect(await drain(role)).toMatchObject([{ id: 'heard' }, { kind: 'withdrawal', question: { id: 'heard' } }]);
      await expect(role.answer(reply('heard', 'Yes'))).rejects.toMatchObject(refusal('conflict', /withdrawn/));
    });

    test('waiting ends with its time, and an answered question cannot be withdrawn', async () => {
      const role = await open(await fresh());
      await role.report(question('q'));
      expect(await role.waitForAnswer({ question: 'q' }, { timeoutMs: 20 })).toEqual({ state: 'pending' });
      await role.answer(reply('q', 'Yes'));
      await expect(role.withdraw({ question: 'q', source: 'ada' })).rejects.toMatchObject(refusal('conflict'));
    });

    test("context and snapshots hold one task's latest answers, by the time of answering", async () => {
      const role = await open(await fresh());
      for (const id of ['old', 'b', 'c', 'open']) await role.report(question(id));
      await role.report(question('elsewhere', { task: 'booking' }));
      for (const id of ['b', 'c', 'old', 'elsewhere']) await role.answer(reply(id, `To ${id}`));
      await role.report(update('u'));
      expect(await role.context({ task: 'checkout', limit: 2 })).toMatchObject({
        pending: [{ id: 'open' }],
        answers: [{ text: 'To c' }, { text: 'To old' }],
        updates: [{ id: 'u' }],
        more: { pending: false, answers: true, updates: false },
      });
      expect((await drain(role)).at(-1).knownAnswers.map(({ text }) => text)).toEqual(['To b', 'To c', 'To old']);
    });
  });

  describe('the outlet', () => {
    test('a watcher gets the history and then the news, and a reader resumes where it stopped', async () => {
      const location = await fresh();
      const [role, other] = [await open(location), await open(location)];
      for (let index = 1; index <= 205; index++) await role.report(update(`u${index}`));
      speak(role);
      const seen = [];
      for await (const { seq, id } of other.watch({ reader: 'chat' })) {
        if (seen.push(id) === 205) await role.report(update('news'));
        if (seq === 206) break;
      }
      expect(seen).toEqual([...Array.from({ length: 205 }, (_, index) => `u${index + 1}`), 'news']);
      // The loop broke while handling the last one, so that one comes again.
      expect(await collect(other.watch({ reader: 'chat', once: true }))).toEqual([206]);
      expect(await collect(other.watch({ reader: 'chat', once: true }))).toEqual([]);
      expect(await collect(other.watch({ after: 204, once: true }))).toEqual([205, 206]);
      await eventually(async () => expect((await role.status()).counts.publications).toBe(206));
    });

    test.each([
      [`UPDATE lease_events SET text = 'No' WHERE kind = 'answer'`, 2],
      [`UPDATE lease_audit SET actor = 'eve' WHERE seq = 3`, 3],
      ['DELETE FROM lease_audit WHERE seq = 4', 4],
    ])('the audit shows %s', async (edit, row) => {
      const role = await open(await fresh());
      await role.report(question('q'));
      await role.answer(reply('q', 'Yes'));
      await drain(role);
      expect((await role.audit()).map(({ action }) => action)).toEqual(['record', 'record', 'acquire', 'publish']);
      expect(await role.findTampering()).toBeUndefined();
      await role.fence(await role.acquire('speaker'), (db) => sql.raw(edit).execute(db));
      expect(await role.findTampering()).toBe(row);
    });

    test('any order of operations gives the outlet of a plain model', async () => {
      const { coordinator } = await open(await fresh());
      const steps = fc.tuple(fc.constantFrom('update', 'ask', 'answer', 'withdraw', 'publish'), fc.nat(3));
      let runs = 0;
      const property = fc.asyncProperty(fc.array(steps, { minLength: 10, maxLength: 30 }), async (script) => {
        const role = coordinator.role(`run ${runs++}`);
        const states = new Map();
        const outlet = [];
        let queue = [];
        for (const [step, number] of [...script, ['publish', 99]]) {
          const id = `${step === 'update' ? 'u' : 'q'}${number}`;
          if (step === 'publish') {
            await drain(role, number + 1);
            outlet.push(...queue.splice(0, number + 1));
          } else if (step === 'update' || step === 'ask') {
            const { duplicate } = await role.report(step === 'ask' ? question(id) : update(id));
            expect(duplicate).toBe(states.has(id));
            if (!duplicate) queue.push(id);
            if (!duplicate) states.set(id, step);
          } else {
            const settling =
              step === 'answer' ? role.answer(reply(id, 'Yes')) : role.withdraw({ question: id, source: 'ada' });
            const { duplicate } = await settling.catch(() => ({}));
            expect(duplicate).toBe({ ask: false, [step]: true }[states.get(id)]);
            if (duplicate !== false) continue;
            states.set(id, step);
            queue = queue.filter((waiting) => waiting !== id);
            if (step === 'answer' || outlet.includes(id)) queue.push(`about ${id}`);
          }
        }
        const published = await role.publications();
        expect(published.map((one) => (one.question ? `about ${one.question.id}` : one.id))).toEqual(outlet);
        expect((await role.status()).counts.pending).toBe(
          [...states.values()].filter((state) => state === 'ask').length,
        );
      });
      await fc.assert(property, { seed: 6, numRuns: 25 });
    });
  });
}
