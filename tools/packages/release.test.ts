import { execSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { CLONE, manifestOf } from './project.js';

test('a dry run of nx release versions the command and every library together', () => {
  const output = stripVTControlCharacters(
    execSync('npx nx release version 99.0.0 --dry-run 2>&1', { cwd: CLONE, encoding: 'utf8' }),
  );
  const changes = output.split(/^UPDATE /m);
  const changeTo = (manifest: string): string | undefined => changes.find((change) => change.startsWith(manifest));

  expect(changeTo('package.json')).toContain('"version": "99.0.0"');
  for (const library of readdirSync(join(CLONE, 'libs'))) {
    const change = changeTo(`libs/${library}/package.json`);
    expect(change).toContain('"version": "99.0.0"');
    for (const name of Object.keys(manifestOf(join(CLONE, 'libs', library)).dependencies ?? {}))
      if (name.startsWith('@onceover/')) expect(change).toContain(`"${name}": "^99.0.0"`);
  }
});
