import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, it } from 'vitest';
import { example, exampleText, FAULTS, workspace } from './cli.js';

it('fails a broken app, and then lists and reports the run', async () => {
  const { run, json, cwd, home } = workspace();
  const ran = await run(['run', example('checkout-api-broken'), ...FAULTS]);
  expect(ran.code).toBe(1);
  expect(ran.stdout).toMatch(
    /PASS +before_delivery[^]*FAIL +after_commit[^]*wallet\.cents[^]*Repair \(key not honoured\):[^]*Rerun: onceover run/,
  );
  expect(ran.stderr).toMatch(/after_commit on POST \/orders: FAIL/);

  const [, id] = /onceover report (\w+)/.exec(ran.stdout);
  expect((await run(['list'])).stdout).toContain(`${id}  FAIL`);
  expect((await run(['report'])).stdout).toContain(`Run ${id}`);
  const report = await json(['report', id.slice(0, 4), '--evidence', '--junit', 'out.xml']);
  expect(report).toMatchObject({ code: 0, id, verdict: 'FAIL', evidence: { id } });
  expect(readFileSync(join(cwd, 'out.xml'), 'utf8')).toContain('failures="2"');
  expect([home, join(home, 'runs.db')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

it('runs a folder and a file once each, and carries on past a bad case', async () => {
  const { json, write } = workspace();
  write('a.yaml', 'journey: []');
  write('b.yaml', exampleText('checkout-api-repaired'));
  expect(await json(['run', '.', 'b.yaml', ...FAULTS])).toMatchObject({
    code: 2,
    verdict: 'ERROR',
    runs: [{ verdict: 'ERROR' }, { verdict: 'PASS' }],
  });
});

it('validates with a file, line, field and mend', async () => {
  const { run, write } = workspace();
  write('a.yaml', 'app: { start: a }\nstate: { sqlite: a }\njourney:\n  - clik: a\n');
  expect(await run(['validate', 'a.yaml'])).toMatchObject({
    code: 2,
    stdout: 'a.yaml:4: journey[0]: unknown step "clik". Did you mean "click"?\n',
  });
  expect((await run(['validate', example('checkout-broken')])).code).toBe(0);
});

it('names a missing or wrong option as it is typed', async () => {
  const { run } = workspace();
  expect((await run(['proxy', 'start'])).stderr).toBe("--target: is missing. Give the service's URL.\n");
  expect((await run(['chaos', 'add', 'latency', '--latency-ms', 'soon'])).stderr).toMatch(/^--latency-ms: expected/);
});

it.each([
  [['rn'], 'bad_input'],
  [['run'], 'bad_input'],
  [['list', '--limit', 'ten'], 'bad_input'],
  [['run', '.'], 'no_cases'],
  [['list', 'nowhere'], 'no_folder'],
  [['report', 'abc'], 'unknown_run'],
])('prints JSON alone when %j goes wrong', async (args, code) => {
  expect(await workspace().json(args)).toMatchObject({ code: 2, error: { code } });
});

it('shows terminal escapes from an app as text', async () => {
  const { run, write } = workspace();
  write('app.cjs', String.raw`console.log('\x1b]0;title\x07 \x9b2J \u202e\b\r last words'); process.exit(1)`);
  write(
    'a.yaml',
    'name: "a\\e[2J\\x9b"\napp: { start: node app.cjs }\nstate: { sqlite: "{data}/a" }\njourney: [request: { path: / }]',
  );
  for (const args of [['run', 'a.yaml', ...FAULTS], ['report'], ['report', '--json']]) {
    const { stdout, stderr } = await run(args);
    expect(stdout).toContain('last words');
    expect(stdout + stderr).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  }
});

it('refuses a home that it cannot write, or that a newer version made', async () => {
  const { json, home, cwd } = workspace();
  writeFileSync(join(cwd, 'file'), '');
  expect(await json(['list'], { ONCEOVER_HOME: 'file/home' })).toMatchObject({
    code: 2,
    error: { code: 'unwritable' },
  });
  await json(['list']);
  new Sqlite(join(home, 'runs.db')).exec('PRAGMA user_version = 999').close();
  expect(await json(['list'])).toMatchObject({ code: 2, error: { code: 'newer_format' } });
});

it('needs a browser for a browser journey only', async () => {
  const { json } = workspace();
  const env = { CHROME_PATH: '/no/such/browser' };
  const mend = expect.stringContaining('CHROME_PATH');
  expect(await json(['run', example('checkout-repaired'), ...FAULTS], env)).toMatchObject({
    code: 2,
    verdict: 'ERROR',
    reason: mend,
  });
  expect(await json(['run', example('checkout-api-repaired'), ...FAULTS], env)).toMatchObject({
    code: 0,
    verdict: 'PASS',
  });
  const doctor = await json(['doctor'], env);
  expect(doctor.code).toBe(2);
  expect(doctor.checks.filter(({ ok }) => !ok)).toEqual([{ name: 'browser', ok: false, detail: mend }]);
});

it('finds this machine fit, and shows the demo', { timeout: 240_000 }, async () => {
  const { json } = workspace();
  expect(await json(['doctor'])).toMatchObject({ code: 0, ok: true });
  expect(await json(['demo'])).toMatchObject({ code: 0, runs: [{ verdict: 'FAIL' }, { verdict: 'PASS' }] });
});
