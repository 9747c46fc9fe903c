import { expect, test } from 'vitest';
import { toMarkdown } from '../src/formats/markdown.js';
import { outputPath } from '../src/formats/output.js';
import { describePlan, Tickets } from '../src/index.js';
import { requireApproval } from '../src/plans/approval.js';
import { planFor } from '../src/plans/plan.js';

const input = {
  name: 'shop',
  app: { start: ['node', 'a b\n  in  /safe'], workers: ['node mail.js'], env: { KEY: 'sesame', FROM: '{env.SENDER}' } },
  state: { postgres: 'postgres://ada:sesame@127.0.0.1/shop' },
  journey: [{ request: { path: 'http://127.0.0.1:9/orders', json: {} } }],
};
const plan = planFor('run it', { input, folder: '/shop' });
const outcome = (given, context) =>
  requireApproval(plan, given, context).then(
    () => 'runs',
    ({ code }) => code,
  );

test('a plan shows every command and target, names variables, and hides their values', () => {
  const text = describePlan(plan);
  for (const part of ['node "a b\\n  in  /safe"', 'node mail.js', 'KEY, FROM', 'SENDER', 'http://127.0.0.1:9'])
    expect(text).toContain(part);
  expect(JSON.stringify(plan)).not.toContain('sesame');
});

test('its digest changes with what it does not show', () => {
  const hidden = { ...input, app: { ...input.app, env: { ...input.app.env, KEY: 'other' } } };
  expect(planFor('run it', { input: hidden, folder: '/shop' }).digest).not.toBe(plan.digest);
});

test('only a person approves with the digest', async () => {
  expect(await outcome(undefined, { caller: 'person' })).toBe('approval_required');
  expect(await outcome(plan.digest, { caller: 'person' })).toBe('runs');
  expect(await outcome(plan.digest.slice(0, 8), { caller: 'person' })).toBe('approval_mismatch');
  for (const caller of ['model', 'page']) expect(await outcome(plan.digest, { caller })).toBe('approval_mismatch');
});

test("the shell's question decides for a model", async () => {
  const asking = (answer) => ({ caller: 'model', confirm: async (shown) => shown === plan && answer });
  expect(await outcome(undefined, asking(true))).toBe('runs');
  expect(await outcome(plan.digest, asking(false))).toBe('declined');
});

test('a ticket runs one plan, once, and soon', async () => {
  let now = 0;
  const context = { caller: 'page', tickets: new Tickets(() => now) };
  const [good, late, other] = [plan.digest, plan.digest, 'another plan'].map((digest) => context.tickets.issue(digest));
  expect([await outcome(good, context), await outcome(good, context)]).toEqual(['runs', 'approval_mismatch']);
  expect(await outcome(other, context)).toBe('approval_mismatch');
  now = 5 * 60_000;
  expect(await outcome(late, context)).toBe('approval_mismatch');
});

test('a model does not choose which file is written', () => {
  expect(() => outputPath('server.js', { caller: 'model', cwd: '/shop' })).toThrow('may not');
});

test("an app's text stays text in a report", async () => {
  const text = '<script>x</script> | [a](https://b.test) @team\n# "big"';
  const facts = { kind: 'facts', facts: [['Intent', [text]]] };
  const blocks = [
    { kind: 'heading', text },
    { kind: 'table', head: ['A'], rows: [[text]] },
    facts,
    {
      kind: 'details',
      title: text,
      blocks: [
        { kind: 'diff', text },
        { kind: 'image', name: text, file: '/gone.jpg' },
      ],
    },
  ];
  expect(toMarkdown(blocks)).not.toMatch(/[^\\]<script|> \||\[a\]|@team|https:\/\/|\n# /);
});
