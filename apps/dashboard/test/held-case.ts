import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** A case whose app waits for `release`, as a short run could end between two looks at the page. */
export function heldCase(space, text) {
  const [script, released] = ['wait.cjs', 'released'].map((name) => join(space.temporary, name));
  writeFileSync(
    script,
    `setInterval(() => require('fs').existsSync(${JSON.stringify(released)}) && process.exit(), 20);`,
  );
  return {
    text: text.replace(/^app:/m, `app:\n  setup: ${JSON.stringify(`node "${script}"`)}`),
    release: () => writeFileSync(released, ''),
  };
}
