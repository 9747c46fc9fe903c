import { expect, test } from 'vitest';
import { FIXTURE_APP, runFixture } from './fixtures.js';

const handler = `
  const { mkdirSync, writeFileSync } = await import('node:fs');
  if (!Object.entries(body).join().includes('createServer')) return send(400, {});
  mkdirSync(process.env.UPLOADS, { recursive: true });
  writeFileSync(process.env.UPLOADS + '/' + crypto.randomUUID(), 'same bytes');
  send(200, 'Stored')`;
const page =
  '<form method="post" action="/files" enctype="multipart/form-data"><input type="file" name="f"><button>Go</button></form>';

test.for([
  ['a multipart request', [{ request: { path: '/files', multipart: { title: 'app', f: { file: FIXTURE_APP } } } }]],
  [
    'a file input',
    [{ goto: '/' }, { upload: { selector: 'input', file: FIXTURE_APP } }, { click: 'button' }, { see: 'Stored' }],
  ],
])('a file that %s stores twice is found in the upload folder', async ([, journey]) => {
  const { scenarios } = await runFixture({
    handler,
    page,
    journey,
    env: { UPLOADS: '{data}/uploads' },
    state: { file: '{data}/uploads' },
    faults: ['before_delivery', 'after_commit'],
  });
  expect(scenarios.map(({ findings }) => findings.map(({ message }) => message))).toEqual([
    [],
    ['One action saved 2 rows in `uploads`: expected 1.'],
  ]);
});
