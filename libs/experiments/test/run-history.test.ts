import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadCase } from '@onceover/contract';
import { gatherEvidence } from '@onceover/runner';
import { judge } from '@onceover/scorer';
import { afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { RunHistory } from '../src/index.js';

let evidence, home, history;
beforeAll(async () => {
  const file = fileURLToPath(new URL('../../../apps/examples/cases/checkout-api-broken.yaml', import.meta.url));
  evidence = await gatherEvidence(await loadCase(file), { faults: ['after_commit'] });
});
beforeEach(async () => {
  home = mkdtempSync(join(tmpdir(), 'history-'));
  history = await RunHistory.open(home);
});
afterEach(async () => {
  await history.close();
  rmSync(home, { recursive: true });
});

const withScreenshot = (name) => ({
  ...evidence,
  scenarios: [{ ...evidence.scenarios[0], screenshots: [{ name, data: btoa('picture') }] }],
});

it('keeps evidence that gives the same result when judged again', async () => {
  const result = await history.record(evidence);
  await history.close();
  history = await RunHistory.open(home);
  const stored = await history.find();
  expect(result.verdict).toBe('FAIL');
  expect(stored.result).toEqual(result);
  expect(judge(stored.evidence)).toEqual(result);
});

it('lists the newest first, and finds a run by the start of its id', async () => {
  await expect(history.find()).rejects.toThrow(/No run yet/);
  for (const id of ['ab1', 'cd', 'ab2']) await history.record({ ...evidence, id });
  expect((await history.recent(2)).map(({ id }) => id)).toEqual(['ab2', 'cd']);
  expect((await history.find('c')).result.id).toBe('cd');
  await expect(history.find('ab')).rejects.toThrow(/Several runs/);
  await expect(history.find('%')).rejects.toThrow(/No run "%"/);
});

it('writes a screenshot as an owner-only file in its own folder, whatever its name', async () => {
  const { file } = (await history.record(withScreenshot('../../up'))).scenarios[0].screenshots[0];
  expect(dirname(file)).toBe(join(home, 'screenshots', evidence.id));
  expect(readFileSync(file, 'utf8')).toBe('picture');
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

it('says what to do when a run cannot be stored', async () => {
  writeFileSync(join(home, 'screenshots'), '');
  await expect(history.record(withScreenshot('end'))).rejects.toMatchObject({ code: 'unwritable' });
});
