import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { messageOf, OnceoverError } from '@onceover/contract';
import { buildTurns, toMarkdown } from '@onceover/transcript';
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
  await writeFile(file, markdown, { mode: 0o600 }).catch((error: unknown) => {
    throw new OnceoverError(
      'unwritable',
      `Cannot write ${file} (${messageOf(error)}). Name a file in a folder that exists.`,
    );
  });
  return { file };
}
