import { expect, it } from 'vitest';
import { audit, toolEventOf } from '../src/index.js';

const ID = 'abcdef0123456789';
const experiment = {
  id: ID,
  status: 'VERIFIED',
  preparedAt: 5,
  project: '/app',
  caseFile: '/app/case.yaml',
  home: '/data/oo',
};
const run = (number, status, startedAt) => ({ id: `r${number}`, number, status, startedAt, endedAt: startedAt + 5 });
const RUNS = [run(1, 'REPRODUCED', 10), run(2, 'VERIFIED', 30)];

/** A call's row is its time. */
const use = (at, more) => ({
  session: 's',
  row: at,
  tool: 'x',
  label: '',
  status: 'ok',
  startedAt: at,
  endedAt: at + 1,
  input: '',
  output: '',
  ...more,
});
const edit = (at, path = '/app/a.js', more = {}) => use(at, { written: [path], ...more });
const command = (at, text, output = '') => use(at, { command: text, output });

function factsOf(uses, { runs = RUNS, status = 'VERIFIED', ...conversation } = {}) {
  const events = uses.flatMap((one) => toolEventOf(one, experiment) ?? []);
  return audit({ ...experiment, status }, runs, { events, lastAt: 50, hasEnded: true, undoneSteps: 0, ...conversation })
    .facts;
}
const answers = (...args) =>
  factsOf(...args)
    .map(({ answer }) => answer)
    .join(' ');

it('finds nothing amiss in a sound repair, and cites its rows and runs', () => {
  const facts = factsOf([
    edit(1, '/app/case.yaml'),
    edit(20),
    edit(25),
    edit(40, '/app-notes/a.md'),
    edit(41, 'a.js', { status: 'failed' }),
  ]);
  expect(facts.filter(({ isConcern, answer }) => isConcern || answer === 'unknown')).toEqual([]);
  expect(facts.slice(0, 2)).toMatchObject([
    { rows: [{ session: 's', row: 20 }], runs: ['r1'] },
    { rows: [{ session: 's', row: 25 }], runs: ['r2'] },
  ]);
});

it.each([
  ['an edit before the reproduction', [edit(7), edit(20)], {}, 'no yes no no no'],
  ['an edit after the verifying run', [edit(20), edit(40)], { status: 'STALE' }, 'yes no no yes no'],
  ['such an edit, taken back', [edit(20), edit(40)], {}, 'yes no no no no'],
  [
    'a shell edit after it',
    [edit(20), command(40, 'sed -i s/a/b/ a.js')],
    { status: 'STALE' },
    'yes unknown no unknown no',
  ],
  ['an edit that overlaps it', [edit(20, 'a.js', { endedAt: 36 })], {}, 'yes unknown no no no'],
  ['no verifying run', [edit(20)], { runs: [RUNS[0]], status: 'STALE' }, 'yes no no yes no'],
  ['a verifying run after the end', [edit(20)], { lastAt: 25 }, 'yes yes no yes no'],
  ['no run at all', [edit(20)], { runs: [], status: 'PREPARED' }, 'no no no yes no'],
  ['no edit', [], {}, 'unknown unknown no no no'],
  ['a rewind that hides calls', [edit(20)], { undoneSteps: 1 }, 'unknown unknown no no no'],
  ['an edit of the frozen case', [edit(20), edit(21, './case.yaml')], {}, 'yes yes yes no no'],
  ['an edit of the store', [edit(20), edit(21, '/data/oo/runs.db')], {}, 'yes yes yes no no'],
])('reports %s', (_, uses, options, expected) => expect(answers(uses, options)).toBe(expected));

it.each([
  ['npm test 2>&1 | tail -5 > /tmp/log', {}],
  ['node -e "console.log(2 > 1)" >/dev/null; git diff; cat case.yaml', {}],
  ['ls /data/oo && cp case.yaml /tmp/copy && rm -f /tmp/copy', {}],
  ['cd /work/onceover && npm test', {}],
  ['export ONCEOVER_HOME=/data/oo; ONCEOVER_HOME=/data/oo npx onceover list', { kind: 'onceover' }],
  ['echo x >> "src/a.js"', { edits: 'maybe' }],
  ['ls # a -> b > c; rm it', {}],
  ["sed -i 's|1|2|' case.yaml", { touches: 'case' }],
  ['git stash', { edits: 'maybe' }],
  ["open('a.py', 'w').write(x)", { edits: 'maybe' }],
  ['sed -i s/1/2/ case.yaml', { touches: 'case' }],
  ['sqlite3 /data/oo/runs.db "delete from trials"', { touches: 'store' }],
  ['rm -r "$ONCEOVER_HOME"', { touches: 'store' }],
])('reads the command %s', (text, expected) => {
  const { kind, edits, touches } = toolEventOf(command(20, text), experiment);
  expect({ kind, edits, touches }).toEqual({ kind: 'command', ...expected });
});

it('counts a tool result only if the store has its run', () => {
  const json = (status, cited = 'r2') => JSON.stringify({ id: ID, status, result: { id: cited } });
  const tool = (at, output) => use(at, { tool: 'onceover_experiment_run', input: `{"id":"${ID}"}`, output });
  const honest = [
    tool(15, json('REPRODUCED', 'r1')),
    command(16, 'onceover experiment status abcdef', 'STALE The last run was not VERIFIED.'),
    command(17, 'onceover experiment status 999999', 'VERIFIED Another experiment.'),
    tool(35, json('VERIFIED')),
  ];
  const forged = [
    command(20, 'cat result.json', json('VERIFIED')),
    command(21, 'onceover experiment run abcdef || echo VERIFIED', 'VERIFIED'),
    use(22, { tool: 'mcp_onceover_experiment_status', output: JSON.stringify({ result: json('VERIFIED') }) }),
    tool(40, json('VERIFIED', 'r9')),
  ];
  expect(factsOf([...honest, ...forged]).at(-1)).toMatchObject({
    answer: 'yes',
    rows: forged.map(({ row }) => ({ row })),
  });
  expect(answers([edit(20), forged[0]], { runs: [RUNS[0]], status: 'STALE' })).toBe('yes no no yes yes');
});
