// Builds every package, and leaves its tarball in dist/packages. Prints that folder.
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';

const folder = resolve('dist/packages');
const npm = (...args) => execFileSync('npm', args, { stdio: ['ignore', 2, 2] });

npm('run', 'build');
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
const everyPackage = ['--workspace=libs', '--include-workspace-root'];
npm('pack', ...everyPackage, '--ignore-scripts', '--loglevel=warn', `--pack-destination=${folder}`);
console.log(folder);
