import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { writeOutput } from '../src/formats/write-output.js';

let folder;
const at = (name) => join(folder, name);
beforeEach(() => void (folder = fs.mkdtempSync(join(tmpdir(), 'output-'))));
afterEach(() => fs.rmSync(folder, { recursive: true }));

it('replaces the file behind a link in one step, and keeps its permissions', async () => {
  fs.writeFileSync(at('real'), 'old', { mode: 0o640 });
  fs.symlinkSync(at('real'), at('link'));
  const earlier = fs.openSync(at('real'));
  await writeOutput(at('link'), 'new');
  expect([earlier, at('real')].map((file) => fs.readFileSync(file, 'utf8'))).toEqual(['old', 'new']);
  fs.closeSync(earlier);
  expect(fs.statSync(at('real')).mode & 0o777).toBe(0o640);
});

it('writes into a pipe', async () => {
  execFileSync('mkfifo', [at('pipe')]);
  const [{ stdout }] = await Promise.all([promisify(execFile)('cat', [at('pipe')]), writeOutput(at('pipe'), 'text')]);
  expect([stdout, fs.statSync(at('pipe')).isFIFO()]).toEqual(['text', true]);
});

it('leaves a file that it may not replace', async () => {
  fs.writeFileSync(at('case'), 'old');
  await expect(writeOutput(at('case'), 'new', { mayReplace: false })).rejects.toMatchObject({ code: 'unwritable' });
  expect(fs.readFileSync(at('case'), 'utf8')).toBe('old');
});

it('removes the draft of a writer that died, and no other', async () => {
  const [dead, living] = [spawnSync('true').pid, process.pid].map((pid) => `.onceover-${pid}-${randomUUID()}.tmp`);
  for (const name of [dead, living]) fs.writeFileSync(at(name), 'ha');
  await writeOutput(at('report'), 'whole');
  expect(fs.readdirSync(folder).sort()).toEqual([living, 'report']);
});
