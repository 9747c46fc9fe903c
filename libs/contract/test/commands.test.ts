import { expect, test } from 'vitest';
import { parseCase } from '../src/index.js';

const argvOf = (start) => parseCase({ app: { start }, state: { sqlite: 'a.db' }, journey: [{ goto: '/' }] }).app.start;

test('a command line is split as a shell would split it', () => {
  expect(argvOf(`node my\\ app.js --title="a b" --port $PORT`)).toEqual([
    'node',
    'my app.js',
    '--title=a b',
    '--port',
    '{port}',
  ]);
  expect(() => argvOf('node "app.js')).toThrow(/app\.start: has a quote that is never closed/);
});
