import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { runCase } from '../src/index.js';
import { fixtureCase, runFixture } from './fixtures.js';

const node = (script) => [process.execPath, '-e', script];

test('an app that exits gives its last lines', async () => {
  const result = await runFixture({ app: { start: node('console.error("no config"); process.exit(3)') } });
  expect(result).toMatchObject({
    verdict: 'ERROR',
    reason: expect.stringContaining('exited with code 3'),
    log: ['no config'],
  });
});

test.for([
  ['a missing program', { app: { start: 'no-such-program' } }, 'ERROR', /not found on PATH/],
  [
    'an app that never listens',
    { app: { start: node('setInterval(() => {}, 1e3)'), ready_timeout: '500ms' } },
    'ERROR',
    /did not listen.*\$PORT/,
  ],
  ['a failing setup', { app: { setup: [node('process.exit(1)')] } }, 'ERROR', /app\.setup exited with code 1/],
  ['a missing folder', { app: { cwd: 'nowhere' } }, 'ERROR', /Mend app\.cwd/],
  ['a missing database', { state: [{ sqlite: '{data}/other.db' }] }, 'ERROR', /app\.db/],
  [
    'a selector that matches nothing',
    { journey: [{ goto: '/' }, { click: '#nope', timeout: '300ms' }] },
    'ERROR',
    /journey\[1\] click "#nope": the selector matches nothing/,
  ],
  [
    'a wrong selector is answered with the right ones',
    {
      page: '<input name="q"><input id="item-name"><button>Buy</button>',
      before: [{ goto: '/' }, { fill: { selector: '#item', value: 'tea' }, timeout: '300ms' }],
    },
    'ERROR',
    /the page has #item-name, \[name="q"\]\./,
  ],
  [
    'a setup that needs an empty folder',
    { app: { setup: [node('console.error("Folder is not empty"); process.exit(1)')] } },
    'ERROR',
    /give it \{data\}\/app/,
  ],
  [
    'a save by GET',
    { handler: 'send(200, add())', journey: [{ request: { path: '/buy' } }] },
    'INVALID',
    /did change `orders`: a save by GET/,
  ],
  ['a journey with no write', { journey: [{ request: { path: '/' } }] }, 'INVALID', /sent no write/],
  ['a write that saves nothing', { handler: 'send(200, {})', settle: '100ms' }, 'INVALID', /changed nothing/],
  ['a write that is refused', { handler: 'send(422, { error: "no item" })' }, 'ERROR', /422.*no item/],
  ['a missing variable', { env: { X: '{env.ONCEOVER_NOT_SET}' } }, 'ERROR', /ONCEOVER_NOT_SET is not set/],
])('%s', async ([, options, verdict, reason]) => {
  expect(await runFixture(options)).toMatchObject({ verdict, reason: expect.stringMatching(reason) });
});

test('an app that wipes its data on restart proves nothing', async () => {
  const { verdict, scenarios } = await runFixture({ schema: 'DELETE FROM orders;' });
  expect(verdict).toBe('INVALID');
  expect(scenarios[2].reason).toMatch(/lost its data.*app\.setup/);
});

test('a taken port', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const result = await runFixture({ app: { port: server.address().port } });
  server.close();
  expect(result).toMatchObject({ verdict: 'ERROR', reason: expect.stringContaining('is taken') });
});

test('an aborted run rejects with the reason', async () => {
  const controller = new AbortController();
  const onProgress = ({ event }) => event === 'planned' && controller.abort(new Error('enough'));
  await expect(runCase(fixtureCase({}), { signal: controller.signal, onProgress })).rejects.toThrow('enough');
});
