import { resolve } from 'node:path';
import { OnceoverError } from '@onceover/contract';
import { fromBundle, readBindings } from '@onceover/experiments';
import type { Context } from '../operation.js';
import type { Prepared } from './declarations.js';
import { prepare } from './prepare.js';

function toPair(typed: string): [string, string] {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(typed) ?? [];
  if (name) return [name, value!];
  throw new OnceoverError('bad_binding', 'Write each binding as NAME=VALUE.');
}

export async function handle(
  input: { bundle: string; project?: string; bind?: string[]; bindings?: string },
  { cwd }: Context,
): Promise<Prepared> {
  const filed = input.bindings ? await readBindings(resolve(cwd, input.bindings)) : {};
  // `project_path` is CrashLab's name for it.
  const { project, project_path, ...values } = { ...filed, ...Object.fromEntries((input.bind ?? []).map(toPair)) };
  const folder = resolve(cwd, input.project ?? project ?? project_path ?? '.');
  return prepare(await fromBundle(resolve(cwd, input.bundle), folder, values));
}
