// The same views, four times: the standalone page, the report's script, Hermes's web tab, and Hermes Desktop.
import { fileURLToPath } from 'node:url';
import { build } from 'vite';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const oneFile = (entry, path, { format = 'iife', minify = false, external = [], globals, alias } = {}) =>
  build({
    root: here('.'),
    logLevel: 'warn',
    define: { 'process.env.NODE_ENV': '"production"' },
    resolve: { alias },
    build: {
      emptyOutDir: false,
      minify,
      lib: { entry: here(`src/hosts/${entry}`), formats: [format], name: 'onceover', fileName: () => path },
      rolldownOptions: { external, output: { globals } },
    },
  });

// The server reads one flat folder.
await build({
  root: here('.'),
  logLevel: 'warn',
  build: { assetsDir: '', license: { fileName: 'licences.md' }, modulePreload: { polyfill: false } },
});
await oneFile('report.tsx', 'report/report.js', { minify: true });
// Hermes lends its own React, and scans a plugin line by line, so these two stay readable.
await oneFile('hermes-tab.tsx', 'hermes/dashboard/index.js', {
  external: ['react'],
  globals: { react: '__HERMES_PLUGIN_SDK__.React' },
  alias: { 'react/jsx-runtime': here('src/hosts/jsx-runtime.ts') },
});
await oneFile('desktop.tsx', 'hermes/desktop/plugin.js', {
  format: 'es',
  external: ['@hermes/plugin-sdk', 'react', 'react/jsx-runtime'],
});
