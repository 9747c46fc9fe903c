import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { HermesStore } from '../../../libs/transcript/test/hermes-store.js';
import { eventually, workspace } from './cli.js';

function hermes() {
  const space = workspace();
  const store = new HermesStore(join(space.cwd, 'hermes'));
  onTestFinished(() => void store.database.close());
  store.session('s');
  const env = { HERMES_HOME: store.home };
  const run = (...args) => space.run(['transcript', ...args], env);
  return { ...space, store, env, run, json: (...args) => space.json(['transcript', ...args], env) };
}

it('lists, shows, pages, searches and serves whole output, with escapes as text', async () => {
  const { store, run, json } = hermes();
  store.say('s', 'user', 'Fix \x1b]0;title\x07it');
  store.say('s', 'user', 'scaffolding', { display_kind: 'hidden' });
  const output = `\x1b[31m${'line\n'.repeat(900)}needle`;
  const row = store.use('s', 'terminal', { command: 'npm test\x9b' }, { output, exit_code: 1 });

  const commands = [
    ['list'],
    ['show', 's'],
    ['rows', 's'],
    ['output', 's', `${row}`],
    ['search', 'title'],
    ['export', 's'],
  ];
  const printed = await Promise.all(commands.map((args) => run(...args)));
  for (const { code, stdout } of printed) {
    expect([code, stdout]).toEqual([0, expect.stringContaining('\\u001b')]);
    expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
  }
  expect(printed[1].stdout).toContain('Ran npm test\\u009b (failed, exit 1)');
  expect(printed[1].stdout).toContain(`onceover transcript output s ${row}`);
  expect(printed[1].stdout).not.toContain('scaffolding');
  expect((await json('rows', 's', '--hermes-home', 'hermes')).rows.map(({ id }) => id)).toEqual([1, 2, 3, 4]);
  expect((await json('output', 's', `${row}`)).text).toBe(output);
  const { older } = await json('show', 's', '--limit', '2');
  expect((await json('show', 's', '--before', older)).turns).toMatchObject([{ items: [{ kind: 'prompt', row: 1 }] }]);
});

it('exports Markdown with secrets masked wherever they stand', async () => {
  const { store, run, cwd } = hermes();
  const secrets = Array.from({ length: 7 }, (_, n) => `Zq${n}xW9pLm4Tt`);
  const [early, prose, bracketed, argument, cut, steered, read] = secrets;
  store.say('s', 'user', `Try ${early} and password=${prose}`);
  store.say('s', 'user', `[note] Authorization: Bearer ${bracketed}`);
  const output = `${'x'.repeat(2000)}\nAPI_KEY=${cut}\n${'y'.repeat(590)}`;
  store.use('s', 'terminal', { command: `TOKEN=${argument} deploy` }, { output, exit_code: 0 });
  const steer = `[OUT-OF-BAND USER MESSAGE]\nuse password=${steered}\n[/OUT-OF-BAND USER MESSAGE]`;
  store.use(
    's',
    'read_file',
    { path: '.env' },
    `${JSON.stringify({ content: `1|SECRET=${read}\n2|DB_PASSWORD=${early}` })}\n\n${steer}`,
  );

  expect((await run('export', 's', '--out', 'chat.md')).code).toBe(0);
  const markdown = readFileSync(join(cwd, 'chat.md'), 'utf8');
  expect(markdown).toMatch(/Ran TOKEN=\[secret:\w+\] deploy[^]*Read \.env[^]*User, mid-turn/);
  expect(markdown).not.toMatch(/Zq\d|m4Tt/);
  expect(statSync(join(cwd, 'chat.md')).mode & 0o777).toBe(0o600);
});

it('follows as text and as JSON lines', async () => {
  const { store, start, env } = hermes();
  store.say('s', 'user', 'first');
  const [text, lines] = [[], ['--json']].map(
    (more) => start(['transcript', 'show', 's', '--follow', ...more], env).output,
  );
  const printed = (words) => eventually(() => [text, lines].forEach(({ stdout }) => expect(stdout).toMatch(words)));
  await printed('first');
  const second = store.say('s', 'assistant', 'second');
  await printed('second');
  store.rewind('s', second);
  await printed(/rewound|"reset":true/);
  expect(
    lines.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).reset),
  ).toEqual([false, false, true]);
});

it('names what is wrong, and never shows an empty chat in its place', async () => {
  const { store, json } = hermes();
  store.rewind('s', store.say('s', 'user', 'undone'));
  const asked = [
    [['rows', 's', '--hermes-home', 'nowhere'], 'unavailable'],
    [['show', 'other'], 'no_session'],
    [['show'], 'bad_input'],
    [['show', '--pid', `${process.pid}`], 'unbound'],
    [['list', '--profile', 'work'], 'bad_input'],
    [['output', 's', '1'], 'undone'],
    [['output', 's', 'one'], 'bad_input'],
    [['export', 's', '--out', '.'], 'unwritable'],
  ];
  const answers = await Promise.all(asked.map(([args]) => json(...args)));
  expect(answers.map(({ code, error }) => [code, error.code])).toEqual(asked.map(([, code]) => [2, code]));
});
