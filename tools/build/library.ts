import { defineConfig } from 'tsup';

/** Every library builds with this, from its own folder. */
export default defineConfig({
  entry: ['src/index.ts'],
  format: 'esm',
  target: 'node20',
  // It lists no files. Otherwise each library's types would load every other's dist, while that is being rebuilt.
  tsconfig: '../../tools/build/tsconfig.json',
  removeNodeProtocol: false,
  clean: true,
  // An undeclared dependency must stay an import, where the packages' tests see it.
  skipNodeModulesBundle: true,
  // tsup's declaration step sets `baseUrl`, which TypeScript 6 deprecates.
  dts: { compilerOptions: { ignoreDeprecations: '6.0' } },
});
