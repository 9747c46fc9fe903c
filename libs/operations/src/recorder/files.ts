import { resolve } from 'node:path';
import { fileError, readJson, readJsonOrYaml, type FileKind } from '@onceover/contract';

const HAR_FILE: FileKind = {
  error: fileError('bad_input'),
  maxMiB: 256,
  maxDepth: 256,
  maxItems: 10_000_000,
  whenLarger: 'Split it, or save fewer requests.',
};

const OPENAPI_FILE: FileKind = {
  ...HAR_FILE,
  maxMiB: 32,
  maxItems: 3_000_000,
  whenLarger: 'Leave out the paths that you do not use.',
};

export const readHar = (file: string, cwd: string): Promise<unknown> => readJson(resolve(cwd, file), HAR_FILE);

export const readOpenApi = (file: string, cwd: string): Promise<unknown> =>
  readJsonOrYaml(resolve(cwd, file), OPENAPI_FILE);
