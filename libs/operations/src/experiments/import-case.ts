import { dirname, resolve } from 'node:path';
import { caseAsYaml, loadCaseSource } from '@onceover/contract';
import { outputPath } from '../formats/output.js';
import { writeOutput } from '../formats/write-output.js';
import type { Context } from '../operation.js';

export async function handle(
  input: { case: string; out?: string },
  context: Context,
): Promise<{ yaml: string; file?: string }> {
  const source = await loadCaseSource(resolve(context.cwd, input.case));
  if (!input.out) return { yaml: await caseAsYaml(source) };
  const file = outputPath(input.out, context);
  const yaml = await caseAsYaml(source, dirname(file));
  await writeOutput(file, yaml, { mayReplace: false });
  return { yaml, file };
}
