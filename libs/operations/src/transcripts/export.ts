import { resolve } from 'node:path';
import { buildTurns, toMarkdown } from '@onceover/transcript';
import { writeOutput } from '../formats/write-output.js';
import type { Context } from '../operation.js';
import { withReader, type HomeInput } from './with-reader.js';

export async function handle(
  input: HomeInput & { session: string; out?: string; full: boolean },
  context: Context,
): Promise<{ markdown?: string; file?: string }> {
  const markdown = await withReader({ ...input, masked: true }, context, async (reader) => {
    // The rows come first, so that the secrets learned from them are masked in the title too.
    const turns = buildTurns(await reader.rows(input.session), { maxChars: input.full ? Infinity : undefined });
    return toMarkdown(await reader.describe(input.session), turns);
  });
  if (input.out === undefined) return { markdown };
  const file = resolve(context.cwd, input.out);
  await writeOutput(file, markdown, { mode: 0o600 });
  return { file };
}
