import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseCase } from '@onceover/contract';
import { expect, test } from 'vitest';
import { fromBundle, toBundle } from '../src/index.js';
import { folder } from './repository.js';

const plain = {
  name: 'shop',
  app: { start: 'ruby app.rb' },
  state: { sqlite: 'shop.db' },
  journey: [{ click: '#buy' }],
};
const bundleOf = (input, project) => toBundle({ input, project, folder: join(project, 'web'), intent: 'Once' });

function saved(text) {
  const file = join(folder(), 'bundle.json');
  writeFileSync(file, typeof text === 'string' ? text : JSON.stringify(text));
  return file;
}

test('moves with its project, and has a digest for each half', async () => {
  const [here, there] = [folder(), folder()];
  const bundle = bundleOf(plain, here);
  expect(bundleOf(plain, there)).toEqual(bundle);
  const relaunched = bundleOf({ ...plain, app: { start: 'go run .' } }, here);
  expect(relaunched.behaviour_sha256).toBe(bundle.behaviour_sha256);
  expect(relaunched.launch_sha256).not.toBe(bundle.launch_sha256);
  const { source } = await fromBundle(saved(bundle), there, {});
  expect(parseCase(source.input)).toMatchObject({
    app: { cwd: join(there, 'web'), start: ['ruby', 'app.rb'] },
    state: [{ sqlite: join(there, 'web/shop.db') }],
  });
});

test('finds the files that a case uploads, though the case was not at the top of its project', async () => {
  const [here, there] = [folder(), folder()];
  const json = { upload: { file: 'name.txt' } };
  const journey = [
    { upload: { selector: '#photo', file: 'cat.png' } },
    { request: { path: '/notes', multipart: { file: { file: 'files/dog.png' }, title: 'Dog' } } },
    { request: { path: '/notes', json } },
  ];
  const { source } = await fromBundle(saved(bundleOf({ ...plain, journey }, here)), there, {});
  expect(source.input.journey).toEqual([
    { upload: { selector: '#photo', file: join(there, 'web/cat.png') } },
    { request: { path: '/notes', multipart: { file: { file: join(there, 'web/files/dog.png') }, title: 'Dog' } } },
    { request: { path: '/notes', json } },
  ]);
});

test('leaves secrets and local paths behind, and takes them again as bindings', async () => {
  const [project, tools] = [folder(), folder()];
  writeFileSync(join(tools, 'my ruby'), '');
  const input = {
    ...plain,
    description: `Seeded from ${tools}/seed.sql`,
    app: {
      start: [join(tools, 'my ruby'), `${project}/app.rb`, '--token', 'sesame-1', `--config=${tools}/app.toml`],
      env: { API_KEY: 'sesame-2', DB: 'postgres://ada:sesame-3@localhost/shop', BASE: '/api/v1', PIN: 8271 },
      ready: '/usr/bin',
    },
    before: [
      { fill: { selector: 'input[name=password]', value: 'sesame-4' } },
      { request: { path: '/in', json: { user: { password: 'sesame-4' } }, capture: { token: 'token' } } },
      { request: { path: '/in?api_key=sesame-5', headers: { Authorization: 'Bearer {token}', Cookie: 'a=sesame-6' } } },
      { request: { path: '/in', body: '{"password":"sesame-7"}', headers: { 'X-Api-Key': '{env.KEY}' } } },
      { request: { path: '/in?api_key=sesame-8&n={intent}', headers: { Authorization: 'Basic sesame-9' } } },
    ],
  };
  const bundle = bundleOf(input, project);
  const text = JSON.stringify(bundle);
  expect(text).not.toMatch(new RegExp(`sesame|8271|${project}|${tools}`));
  for (const kept of [
    '/api/v1',
    '/usr/bin',
    'Bearer {token}',
    '{env.KEY}',
    'input[name=password]',
    '"token":"token"',
    'n={intent}',
  ])
    expect(text).toContain(kept);

  const file = saved(bundle);
  await expect(fromBundle(file, project, {})).rejects.toThrow(/"my_ruby" is missing[^]*--bind api_key=/);
  const values = Object.fromEntries(Object.keys(bundle.launch.bindings).map((name) => [name, `<${name}>`]));
  const { source } = await fromBundle(file, project, values);
  expect(source.input.app.start.slice(0, 4)).toEqual(['<my_ruby>', `${project}/app.rb`, '--token', '<token>']);
  expect(source.input.before[1].request.json.user.password).toBe(source.input.before[0].fill.value);
  await expect(fromBundle(file, project, { ...values, tokn: '' })).rejects.toThrow('Did you mean "token"?');
});

test.each([
  [(text) => text.replace('#buy', '#sell'), 'its behaviour does not match'],
  [(text) => text.replace('Once', 'Twice'), 'its behaviour does not match'],
  [(text) => text.replace('ruby', 'rm'), 'its launch does not match'],
  [(text) => text.replace('{', '{"status":"VERIFIED",'), 'edited at status'],
  [(text) => text.slice(0, -20), 'cut short'],
  [(text) => text.replace('.v1', '.v9'), 'Upgrade'],
  [() => 'null', 'not a regression bundle'],
])('refuses a damaged bundle: %#', async (damage, message) => {
  const project = folder();
  const file = saved(damage(JSON.stringify(bundleOf(plain, project))));
  await expect(fromBundle(file, project, {})).rejects.toThrow(message);
});
