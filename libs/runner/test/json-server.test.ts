import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { runCase } from '../src/index.js';

const program = createRequire(import.meta.url).resolve('json-server/lib/cli/bin.js');

test('json-server, as published, saves a repeated POST twice', async () => {
  const { scenarios, control } = await runCase({
    app: {
      start: [process.execPath, program, '{data}/db.json', '--host', '127.0.0.1', '--port', '{port}'],
      setup: [['sh', '-c', `echo '{"orders": []}' > "$0"`, '{data}/db.json']],
      ready_timeout: '60s',
    },
    state: { file: '{data}/db.json' },
    journey: [{ request: { path: '/orders', json: { item: 'tea' } } }],
  });
  expect(scenarios.filter(({ verdict }) => verdict !== 'FAIL').map(({ fault }) => fault)).toEqual(['before_delivery']);
  expect(scenarios[1].findings[0].found).toMatchObject([{ item: 'tea' }, { item: 'tea' }]);
  expect(control.verdict).toBe('PASS');
});
