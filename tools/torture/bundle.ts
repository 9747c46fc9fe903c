import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type Plugin } from 'esbuild';

const fromHere = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** Swaps the token check for one that lets everything through. The library itself has no such switch. */
const withoutFencing: Plugin = {
  name: 'without fencing',
  setup: ({ onLoad }) =>
    onLoad({ filter: /leases\/require-token\.ts$/ }, () => ({ contents: 'export async function requireToken() {}' })),
};

/** Builds the worker into `folder`, since hundreds of them must start quickly. */
export async function bundleWorker(folder: string, hasFencing: boolean): Promise<string> {
  const outfile = join(folder, 'worker.mjs');
  symlinkSync(fromHere('../../node_modules'), join(folder, 'node_modules'));
  await build({
    entryPoints: [fromHere('worker.ts')],
    outfile,
    bundle: true,
    minify: true,
    platform: 'node',
    format: 'esm',
    conditions: ['@onceover/source'],
    external: ['better-sqlite3', 'pg-native'],
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
    plugins: hasFencing ? [] : [withoutFencing],
  });
  return outfile;
}
