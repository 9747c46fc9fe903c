import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { defineConfig } from 'tsup';
import { licencesOf } from '../../tools/build/licences.js';

/** One bundle, split so that a command loads only its own code. The libraries are inlined from source. */
export default defineConfig({
  entry: { main: 'src/main.ts', 'scribe.worker': '../../libs/recorder/src/recording/scribe.worker.ts' },
  format: 'esm',
  target: 'node20',
  tsconfig: '../../tsconfig.base.json',
  splitting: true,
  minifyWhitespace: true,
  noExternal: [/^(?!better-sqlite3$|playwright-core$|pg-native$)/],
  external: ['better-sqlite3', 'playwright-core', 'pg-native'],
  removeNodeProtocol: false,
  clean: true,
  silent: true,
  metafile: true,
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  async onSuccess() {
    const { inputs } = JSON.parse(readFileSync('dist/metafile-esm.json', 'utf8')) as { inputs: object };
    writeFileSync('dist/licences.md', licencesOf(Object.keys(inputs)));
    rmSync('dist/metafile-esm.json');
    writeFileSync('dist/help.txt', execFileSync(process.execPath, ['dist/main.js', '--help']));
  },
  esbuildOptions(options) {
    options.conditions = ['@onceover/source'];
  },
});
