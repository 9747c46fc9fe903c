import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { workspace } from './cli.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.test', ...args], { cwd, encoding: 'utf8' });

export const CASE = `app:
  start: node dist/checkout.js
  env: { DB: '{data}/shop.db' }
state: { sqlite: '{data}/shop.db' }
journey:
  - request: { path: /orders, headers: { Idempotency-Key: '{intent}' }, json: { item: tea } }
faults: [after_commit, restart_after_commit]
`;

const receipts = (variant) => ['process.env.VARIANT', JSON.stringify(variant)];
export const REPAIRS = {
  inMemory: [receipts('half-repaired')],
  durable: [receipts('repaired')],
  byContent: [receipts('repaired'), ['once(key,', 'once(body,']],
  forFree: [receipts('repaired'), ['run(PRICE_CENTS)', 'run(0)']],
};

/** Puts the example shop's source in `cwd`, with these edits. */
export function writeShop(cwd, edits = []) {
  const dist = join(cwd, 'dist');
  cpSync(here('../../examples/dist'), dist, { recursive: true });
  const files = readdirSync(dist).filter((name) => name.endsWith('.js'));
  for (const [from, to] of edits) {
    const holders = files.map((name) => join(dist, name)).filter((file) => readFileSync(file, 'utf8').includes(from));
    expect(holders, from).not.toEqual([]);
    for (const file of holders) writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
  }
}

export const installDependencies = (cwd) => symlinkSync(here('../../../node_modules'), join(cwd, 'node_modules'));

/** A workspace whose project is a repository of the broken example shop. */
export function shop(text = CASE) {
  const space = workspace();
  writeShop(space.cwd);
  installDependencies(space.cwd);
  space.write('.gitignore', 'node_modules\n');
  space.write('package.json', '{"type":"module"}');
  space.write('case.yaml', text);
  git(space.cwd, 'init', '-q');
  git(space.cwd, 'add', '.');
  git(space.cwd, 'commit', '-qm', 'Open the shop');
  return space;
}

/** Prepares or imports an experiment, and gives its commands. */
export async function experimentIn(space, args = ['prepare', 'case.yaml', '--intent', 'One order for one click']) {
  const prepared = await space.json(['experiment', ...args]);
  expect(prepared).toMatchObject({ code: 0, status: 'PREPARED' });
  const { id, plan } = prepared;
  const approved = ['experiment', 'run', id, '--approve', plan.digest];
  return {
    id,
    plan,
    approved,
    run: () => space.json(approved),
    status: async () => (await space.json(['experiment', 'status', id])).status,
  };
}
