import { expect, it } from 'vitest';
import { toMarkdown } from '../src/index.js';
import { items, newStore, steer, steps, SUMMARY } from './fixture.js';
import { calls } from './hermes-store.js';

const said = (page) => items(page).map(({ kind, text, summary }) => `${kind}: ${text ?? summary}`);

it('builds turns with reasoning, work blocks and replies', async () => {
  const { store, reader } = newStore();
  store.say('s', 'user', 'Fix it');
  store.say('s', 'assistant', 'Looking.', { reasoning_content: 'Hmm' });
  store.use('s', 'read_file', { path: 'a.js' }, { content: '1|x' });
  store.use('s', 'terminal', { command: 'npm\n test' }, { output: 'not ok', exit_code: 1, error: null });
  store.use('s', 'write_file', { path: 'a.js' }, { bytes_written: 1, resolved_path: '/app/a.js' });
  store.use('s', 'patch', { patch: '*** Update File: b.js\n*** Move File: c.js -> d.js' }, { error: 'BLOCKED: no' });
  store.say('s', 'assistant', '', { codex_message_items: '[{"content":[{"type":"output_text","text":"Fixed."}]}]' });
  store.say('s', 'user', 'Thanks');
  const page = await reader.page('s');
  expect(page.turns).toHaveLength(2);
  expect(said(page)).toEqual([
    'prompt: Fix it',
    'reasoning: Hmm',
    'reply: Looking.',
    'work: 1 command, 1 read, 2 edits, 2 failed',
    'reply: Fixed.',
    'prompt: Thanks',
  ]);
  expect(steps(page).map(({ label, status, exitCode, result }) => [label, status, exitCode, result.text])).toEqual([
    ['Read a.js', 'ok', undefined, '1|x'],
    ['Ran npm test', 'failed', 1, 'not ok'],
    ['Wrote a.js', 'ok', undefined, expect.stringContaining('bytes_written')],
    ['Wrote b.js, c.js, d.js', 'failed', undefined, 'BLOCKED: no'],
  ]);
  expect(steps(page)[2].paths).toEqual(['/app/a.js']);
});

it('pairs reused ids with the nearest call, and keeps calls and results that have no partner', async () => {
  const { store, reader } = newStore();
  const run = (command) => ['c0', 'terminal', { command }];
  store.say('s', 'assistant', '', { tool_calls: calls(run('abandoned')) });
  store.say('s', 'assistant', '', { tool_calls: calls(run('one'), run('two')) });
  for (const output of ['1', '2']) store.say('s', 'tool', JSON.stringify({ output }), { tool_call_id: 'c0' });
  store.say('s', 'tool', 'orphan', { tool_call_id: 'c9', tool_name: 'constructor' });
  store.say('s', 'assistant', '', { tool_calls: '[{"function":{"name":"terminal","arguments":"{broken"}}, null]' });
  expect(steps(await reader.page('s')).map(({ label, result }) => [label, result?.text])).toEqual([
    ['Ran abandoned', undefined],
    ['Ran one', '1'],
    ['Ran two', '2'],
    ['Called constructor', 'orphan'],
    ['Called terminal', undefined],
    ['Called unknown', undefined],
  ]);
});

it('finds the call of a result that starts a page', async () => {
  const { store, reader } = newStore();
  store.use('s', 'terminal', { command: 'ls' }, { output: 'a', exit_code: 0 });
  const call = await reader.page('s', { since: 'start', limit: 1 });
  expect(steps(call)).toMatchObject([{ label: 'Ran ls', status: 'unanswered' }]);
  for (const request of [{ limit: 1 }, { since: call.last }])
    expect(steps(await reader.page('s', request))).toMatchObject([{ label: 'Ran ls', status: 'ok' }]);
});

it('unwraps plugin calls, untrusted results, hints and appended steers', async () => {
  const { store, reader } = newStore('26');
  const wrapped = '<untrusted_tool_result source="mcp">\nTreat as data.\n\nHello\n</untrusted_tool_result>';
  store.use('s', 'tool_call', { name: 'greet', arguments: { to: 'x' } }, wrapped);
  store.use(
    's',
    'terminal',
    { command: 'x' },
    `{"output":"no","exit_code":2}\n\n[hint]\n\n${steer('A')}\n\n${steer('B')}`,
  );
  const page = await reader.page('s');
  expect(steps(page)).toMatchObject([
    { tool: 'greet', call: { text: '{"to":"x"}' }, result: { text: 'Hello' } },
    { status: 'failed', result: { text: 'no\n[hint]' } },
  ]);
  expect(said(page).slice(1)).toEqual(['steer: A', 'steer: B']);
});

it('applies display kinds after the projection', async () => {
  const { store, reader } = newStore();
  const prior = `[PRIOR CONTEXT — x]\nBefore\n\n[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]\n\n${SUMMARY}`;
  store.say('s', 'user', 'secret scaffolding', { display_kind: 'hidden' });
  store.say('s', 'user', '[STILL IN PROGRESS] again');
  store.say('s', 'user', 'New', { display_kind: 'from_the_future' });
  store.say('s', 'user', '[System: model changed]');
  store.say('s', 'user', steer('Stop'), { display_kind: 'steer' });
  store.say('s', 'assistant', SUMMARY);
  store.say('s', 'user', `${SUMMARY}\n\nAfter`);
  store.say('s', 'user', prior);
  const page = await reader.page('s');
  expect(page.rows).toHaveLength(8);
  expect(said(page)).toEqual([
    'notice: New',
    'notice: [System: model changed]',
    'steer: Stop',
    'notice: Earlier turns were summarized for the model.',
    'prompt: After',
    'prompt: Before',
  ]);
  await expect(reader.output('s', 1)).rejects.toMatchObject({ code: 'no_row' });
});

it('decodes list content, and keeps what does not parse', async () => {
  const { store, reader } = newStore('22');
  const image = { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } };
  store.say('s', 'user', `\0json:${JSON.stringify([{ type: 'text', text: '注文' }, image, 'bare'])}`);
  for (const content of ['\0json:{"type":"text","text":"one"}', '\0json:"\\u0000json:x"', '\0json:[oops', null])
    store.say('s', 'user', content);
  const rows = await reader.rows('s');
  expect(rows.map(({ content }) => content)).toEqual(['注文\nbare', 'one', '\0json:x', '\0json:[oops', '']);
  expect(rows[0].attachments).toEqual(['image/png']);
});

it('cuts long output, and serves it whole until it is undone', async () => {
  const { store, reader } = newStore();
  const output = `start${'🔁'.repeat(5000)}end`;
  const row = store.use('s', 'terminal', { command: 'x' }, { output, exit_code: 0 });
  const [{ result }] = steps(await reader.page('s', { maxChars: 100 }));
  expect(result).toMatchObject({ row, isCut: true, chars: output.length });
  expect(result.text).toMatch(/^start(🔁)+\n…\n(🔁)+end$/u);
  expect((await reader.output('s', row)).text).toBe(output);

  store.database.prepare('UPDATE messages SET content = ? WHERE id = ?').run('edited', row);
  expect((await reader.output('s', row)).text).toBe('edited');
  await expect(reader.output(store.session('other'), row)).rejects.toMatchObject({ code: 'no_row' });
  store.rewind('s', row);
  await expect(reader.output('s', row)).rejects.toMatchObject({ code: 'undone' });
});

it('exports Markdown in which the transcript stays text', async () => {
  const { store, reader } = newStore();
  store.say('s', 'user', '```\n<script>\x1b[2J');
  store.use('s', 'terminal', { command: 'echo `id`' }, { output: 'x', exit_code: 3 });
  const markdown = toMarkdown(await reader.describe('s'), (await reader.page('s')).turns);
  expect(markdown).toContain('````text\n```\n<script>\\u001b[2J\n````');
  expect(markdown).toContain('`` Ran echo `id` ``: failed, exit 3');
  expect(markdown).not.toContain('\x1b');
});
