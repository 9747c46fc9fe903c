// npm runs this after an install, and before packing or installing from Git, where the build tools may be absent.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fitSqliteToNode, IN_THIS_CLONE } from './sqlite.js';

const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

if (!existsSync('node_modules/nx')) run(`npm ci ${IN_THIS_CLONE}`);
fitSqliteToNode();
run('npm run build:apps');
