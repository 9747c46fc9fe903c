import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Context } from '../operation.js';

/** A path in the installed package, whose examples are in `apps/examples/cases`. */
export const productPath = ({ examples }: Context, path: string): string => resolve(examples, '../../..', path);

export const productVersion = (shell: Context): string =>
  (JSON.parse(readFileSync(productPath(shell, 'package.json'), 'utf8')) as { version: string }).version;
