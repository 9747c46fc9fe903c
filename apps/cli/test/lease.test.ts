import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, workspace } from './cli.js';

const lines = ({ stdout }) =>
  stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
const report = (id, text, ...more) => [
  'lease',
  'report',
  text,
  '--id',
  id,
  '--source',
  'ada',
  '--task',
  'shop',
  ...more,
];

test('a question goes from a report to a watcher, and its answer back to the asker', async () => {
  const { start, run, json, home } = workspace();
  const asking = report('q', "Drop Bo's index?", '--kind', 'question', '--option', 'yes, now', '--option', 'no');
  expect(await json(asking)).toEqual({ code: 0, id: 'q', duplicate: false, speaker: null });
  expect(existsSync(join(home, 'lease.db'))).toBe(true);
  const speaker = start(['lease', 'run', '--name', 'A', '--ttl', '60', '--json']);
  const watcher = start(['lease', 'watch', '--reader', 'chat', '--json']);
  await eventually(() =>
    expect(lines(watcher.output)).toMatchObject([{ seq: 1, id: 'q', options: ['yes, now', 'no'] }]),
  );
  expect(await json(['lease', 'status'])).toMatchObject({ lease: { epoch: 1, active: true }, pending: [{ id: 'q' }] });
  expect(await json(['lease', 'handover', 'A'])).toMatchObject({ code: 0, epoch: 1 });
  expect(await json(['lease', 'wait', 'q', '--timeout', '0'])).toEqual({ code: 1, state: 'pending' });

  const waiting = run(['lease', 'wait', 'q']);
  expect(await json(['lease', 'answer', 'q', 'yes, now'])).toMatchObject({ code: 0, duplicate: false });
  expect(await json(['lease', 'answer', 'q', 'no'])).toMatchObject({ code: 2, error: { code: 'conflict' } });
  expect(await waiting).toMatchObject({ code: 0, stdout: 'yes, now\n' });
  await eventually(() => expect(lines(watcher.output)).toHaveLength(2));
  for (const { child } of [watcher, speaker]) child.kill('SIGTERM');
  expect([(await watcher.ended).code, (await speaker.ended).code]).toEqual([0, 0]);
  expect([lines(speaker.output)[0], lines(speaker.output).at(-1)]).toMatchObject([
    { event: 'acquired', epoch: 1 },
    { event: 'released' },
  ]);

  expect(lines(await run(['lease', 'watch', '--once', '--reader', 'chat', '--json']))).toEqual([]);
  expect(lines(await run(['lease', 'watch', '--once', '--after', '1', '--json']))).toMatchObject([{ kind: 'answer' }]);
  expect(await json(['lease', 'context', '--task', 'shop'])).toMatchObject({
    pending: [],
    answers: [{ text: 'yes, now' }],
  });
  expect(await json(['lease', 'audit'])).toMatchObject({ code: 0, tamperedAt: null });
});

test('a watcher ends when nobody reads it', async () => {
  const { start, run } = workspace();
  start(['lease', 'run', '--name', 'A']);
  const watcher = start(['lease', 'watch']);
  watcher.child.stdout.destroy();
  await run(report('u', 'Done'));
  expect((await watcher.ended).code).toBe(141);
});

test("an agent's text cannot steer the terminal, or pass for another entry", async () => {
  const { run } = workspace();
  await run(report('q\nanswer to q', '\x1b[2JWhy?\nanswer to q', '--kind', 'question'));
  const { stdout } = await run(['lease', 'status']);
  expect(stdout).toContain('\\u001b[2JWhy?');
  expect(stdout).not.toMatch(/^ {0,2}answer/m);
});

test('a database that cannot be used, and bad input, are told plainly', async () => {
  const { run, json, write } = workspace();
  write('notes.txt', 'Not a database, but long enough to be taken for the start of one.');
  expect(await run(['lease', 'run', '--name', 'A', '--db', 'notes.txt'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is not Onceover's lease database"),
  });
  expect(await json(['lease', 'run', '--name', 'A', '--ttl', '0'])).toMatchObject({
    code: 2,
    error: { code: 'bad_input' },
  });
  expect(await json(['lease', 'withdraw', 'q', '--source', 'ada'])).toMatchObject({
    code: 2,
    error: { code: 'not_found' },
  });
});

test('the demo passes, keeps its evidence, and leaves nothing behind', async () => {
  const { json, cwd, temporary } = workspace();
  const { code, ...proof } = await json(['demo', 'lease', '--evidence', 'proof.json']);
  expect(proof.rounds[0].steps.filter(({ ok }) => !ok)).toEqual([]);
  expect({ code, epochs: proof.rounds[0].publications.map(({ epoch }) => epoch).slice(2) }).toEqual({
    code: 0,
    epochs: [2, 3],
  });
  expect(JSON.parse(readFileSync(join(cwd, 'proof.json'), 'utf8'))).toEqual(proof);
  expect(readdirSync(temporary)).toEqual([]);
  expect(Object.values(proof.rounds[0].pids)).toHaveLength(3);
  for (const pid of Object.values(proof.rounds[0].pids)) expect(() => process.kill(pid, 0)).toThrow();
});
