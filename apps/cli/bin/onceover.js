#!/usr/bin/env node
import { readFileSync } from 'node:fs';

// The build saves the overview, since making it means loading every operation's schemas.
if (['--help', '-h'].includes(process.argv[2]))
  process.stdout.write(readFileSync(new URL('../dist/help.txt', import.meta.url)));
else await import('../dist/main.js');
