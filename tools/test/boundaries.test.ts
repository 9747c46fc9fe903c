import { execFileSync, spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, it } from 'vitest';

const cwd = fileURLToPath(new URL('../..', import.meta.url));

// The rule reads Nx's project graph, and checks nothing until that exists.
beforeAll(() => void execFileSync('npx', ['nx', 'show', 'projects'], { cwd }));

it.each([
  ['libs/faults/src/index.ts', '@onceover/contract', []],
  ['libs/faults/src/index.ts', '@onceover/redact', ['@nx/enforce-module-boundaries']],
  ['apps/cli/src/main.ts', '@onceover/runner', ['@nx/enforce-module-boundaries']],
])('in %s, importing %s breaks %j', (file, library, rules) => {
  const args = ['eslint', '--format=json', '--stdin', '--stdin-filename', file];
  const { stdout } = spawnSync('npx', args, { cwd, input: `export * from '${library}';\n`, encoding: 'utf8' });
  expect(JSON.parse(stdout)[0].messages.map(({ ruleId }) => ruleId)).toEqual(rules);
});
