import { findProfiles, type Conversation, type Hit, type Output, type Profile, type Row } from '@onceover/transcript';
import type { Context } from '../operation.js';
import { withReader, type HomeInput } from './with-reader.js';

const MODEL_OUTPUT_CHARS = 20_000;

export const list = (
  input: HomeInput & { limit: number; offset: number; all: boolean },
  context: Context,
): Promise<{ home: string; conversations: Conversation[]; hasMore: boolean; profiles: Profile[] }> =>
  withReader(input, context, async (reader) => ({
    home: reader.home,
    ...(await reader.list(input)),
    profiles: findProfiles(reader.home),
  }));

export const rows = (
  input: HomeInput & { session: string; chain: boolean },
  context: Context,
): Promise<{ rows: Row[] }> =>
  withReader(input, context, async (reader) => ({ rows: await reader.rows(input.session, { alone: !input.chain }) }));

export const search = (
  input: HomeInput & { text: string; session?: string; limit: number },
  context: Context,
): Promise<{ hits: Hit[]; hasMore: boolean }> =>
  withReader(input, context, (reader) => reader.search(input.text, input));

export async function output(
  input: HomeInput & { session: string; row: number; offset: number; limit?: number },
  context: Context,
): Promise<Output & { chars: number; nextOffset?: number }> {
  const whole = await withReader(input, context, (reader) => reader.output(input.session, input.row));
  const chars = whole.text.length;
  const end = input.offset + (input.limit ?? (context.caller === 'model' ? MODEL_OUTPUT_CHARS : chars));
  return { ...whole, text: whole.text.slice(input.offset, end), chars, nextOffset: end < chars ? end : undefined };
}
