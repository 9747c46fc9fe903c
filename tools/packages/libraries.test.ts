import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { compareDependencies } from './dependencies.js';
import { CLONE, manifestOf, Project, TARBALLS } from './project.js';
import { deadLinksIn, walkthroughOf } from './readme.js';

const TOOLS = join(CLONE, 'node_modules/.bin');

// Each library has a project to itself, so that another's dependencies cannot stand in for its own.
describe.concurrent.each(readdirSync(join(CLONE, 'libs')))('@onceover/%s', (library) => {
  const source = join(CLONE, 'libs', library);
  const { name, version, exports } = manifestOf(source);
  const { commands, files, examples } = walkthroughOf(source);
  const env = { TOOLS, TARBALL: join(TARBALLS, `onceover-${library}-${version}.tgz`) };
  let project: Project;
  let installed: string;

  beforeAll(async () => {
    project = new Project();
    installed = join(project.folder, 'node_modules', name);
    const devDependencies = { '@types/node': manifestOf(join(CLONE, 'node_modules/@types/node')).version };
    project.write('package.json', JSON.stringify({ private: true, devDependencies }));
    for (const file of [...files, ...examples]) project.write(file.name, file.text);
    for (const command of commands) await project.shell(command);
    await project.supplySqlite();
  });
  afterAll(() => project.remove());

  test("prints what its README's examples say", async ({ expect }) => {
    expect(examples).not.toEqual([]);
    for (const example of examples) expect(await project.shell(`node ${example.name}`)).toBe(example.output);
  });

  test('holds the licence, and a README with no dead link', ({ expect }) => {
    expect(readFileSync(join(installed, 'LICENSE'), 'utf8')).toBe(readFileSync(join(CLONE, 'LICENSE'), 'utf8'));
    expect(deadLinksIn(installed)).toEqual([]);
  });

  test('declares what it imports, and nothing else', ({ expect }) => {
    expect(compareDependencies(installed)).toEqual({ undeclared: [], unused: [] });
  });

  test('brings a browser driver only with the runner', ({ expect }) => {
    const has = (dependency: string): boolean => existsSync(join(project.folder, 'node_modules', dependency));
    expect(has('playwright-core')).toBe(has('@onceover/runner'));
  });

  test('is clean under publint and attw', async ({ expect }) => {
    expect(await project.shell('"$TOOLS/publint" --strict "$TARBALL"', { env })).toContain('All good');
    await project.shell('"$TOOLS/attw" --profile esm-only --no-definitely-typed "$TARBALL"', { env });
  });

  test("has types that pass a consumer's strict tsc, examples included", async ({ expect }) => {
    const entries = Object.keys(exports).map((path, index) => `export * as e${index} from '${name}${path.slice(1)}';`);
    project.write('entries.mts', entries.join('\n'));
    const options = '--strict --noEmit --checkJs --module nodenext --target es2023 --types node --skipDefaultLibCheck';
    expect(await project.shell(`"$TOOLS/tsc" ${options} entries.mts *.mjs`, { env })).toBe('');
  });
});
