// npm runs this after an install, and before packing or installing from Git, where the build tools may be absent.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

if (!existsSync('node_modules/nx'))
  run('npm ci --global=false --location=project --prefix=. --ignore-scripts --include=dev');
run('npm run build:apps');
