import { chmodSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fingerprint } from '../src/index.js';
import { folder, repository } from './repository.js';

const FILES = { '.gitignore': '*.log\n', 'a.js': 'a', 'web/b.js': 'b' };

test.each([
  ['an edit', ({ write }) => write('a.js', 'z')],
  ['a new file', ({ write }) => write('web/new/c.js', '')],
  ['a deletion', ({ at }) => rmSync(at('a.js'))],
  ['a mode', ({ at }) => chmodSync(at('a.js'), 0o755)],
  ['a link', ({ at }) => symlinkSync('nowhere', at('link'))],
  ['a file that became a link with the same text', ({ at }) => (rmSync(at('a.js')), symlinkSync('a', at('a.js')))],
  ['a folder that became a file', ({ at, write }) => (rmSync(at('web'), { recursive: true }), write('web', 'b'))],
  ['a name that is not UTF-8', ({ at }) => writeFileSync(Buffer.from(at('caf\xe9\n"\\'), 'latin1'), '')],
])('sees %s, and is the same once that is committed', async (_, change) => {
  const project = repository(FILES);
  const before = await fingerprint(project.root);
  change(project);
  const after = await fingerprint(project.root);
  expect(after).not.toBe(before);
  project.commit();
  expect(await fingerprint(project.root)).toBe(after);
});

test.each([
  [['update-index', '--assume-unchanged', 'a.js'], ({ write }) => write('a.js', 'z')],
  [['update-index', '--skip-worktree', 'a.js'], ({ write }) => write('a.js', 'z')],
  [['config', 'core.fileMode', 'false'], ({ at }) => chmodSync(at('a.js'), 0o755)],
  [['config', 'status.showUntrackedFiles', 'no'], ({ write }) => write('c.js', '')],
])('sees what "git %s" hides', async (args, change) => {
  const project = repository(FILES);
  const before = await fingerprint(project.root);
  project.git(...args);
  expect(await fingerprint(project.root)).toBe(before);
  change(project);
  expect(await fingerprint(project.root)).not.toBe(before);
});

test('sees changes to an index that it has kept', async () => {
  const project = repository(FILES);
  const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 600_000);
  onTestFinished(() => later.mockRestore());
  const before = await fingerprint(project.root);
  expect(await fingerprint(project.root)).toBe(before);
  project.write('a.js', 'z');
  const edited = await fingerprint(project.root);
  project.commit();
  expect([edited === before, await fingerprint(project.root)]).toEqual([false, edited]);
});

test('leaves out ignored files, named files, and the rest of a monorepo', async () => {
  const { at, write } = repository({ ...FILES, 'web/case.yaml': '1' });
  const read = () => fingerprint(at('web'), ['case.yaml']);
  const before = await read();
  for (const name of ['a.js', 'web.js', 'web/app.log', 'web/case.yaml']) write(name, 'changed');
  expect(await read()).toBe(before);
  write('web/b.js', 'changed');
  expect(await read()).not.toBe(before);
});

test('sees inside a submodule and a nested repository', async () => {
  const { root, git, write, commit } = repository(FILES);
  git('submodule', 'add', '-q', repository().root, 'module');
  commit();
  git('clone', '-q', repository().root, 'nested');
  const seen = new Set([await fingerprint(root)]);
  for (const name of ['module/server.js', 'module/new.js', 'nested/server.js']) {
    write(name, 'changed');
    seen.add(await fingerprint(root));
  }
  expect(seen.size).toBe(4);
});

test('reads a worktree as the tree that it is', async () => {
  const { root, git } = repository(FILES);
  const tree = join(folder(), 'tree');
  git('worktree', 'add', '-q', '--detach', tree);
  expect(await fingerprint(tree)).toBe(await fingerprint(root));
  writeFileSync(join(tree, 'a.js'), 'z');
  expect(await fingerprint(tree)).not.toBe(await fingerprint(root));
});

test('depends on the files alone, whatever is staged or committed', async () => {
  const names = fc.constantFrom('a', 'a-b', 'a.b/c', 'ab/c', 'b c', 'é', 'z\tz', '~');
  const tree = fc.dictionary(names, fc.constantFrom('', 'x', 'y'), { noNullPrototype: true });
  const property = fc.asyncProperty(tree, tree, tree, async (committed, staged, present) => {
    const project = repository(committed);
    const become = (from, to) => {
      for (const name of Object.keys(from)) rmSync(project.at(name));
      for (const [name, text] of Object.entries(to)) project.write(name, text);
    };
    become(committed, staged);
    project.git('add', '-A');
    become(staged, present);
    expect(await fingerprint(project.root)).toBe(await fingerprint(repository(present).root));
  });
  await fc.assert(property, { seed: 4, numRuns: 20 });
});

test('refuses a folder outside Git', async () => {
  const plain = folder();
  await expect(fingerprint(plain)).rejects.toMatchObject({ code: 'not_a_repository' });
});
