import { OnceoverError } from '@onceover/contract';
import type { Page, TranscriptReader, Unbound } from '@onceover/transcript';
import type { Context } from '../operation.js';
import type { ShowInput } from './declarations.js';
import type { TranscriptPage } from './shapes.js';
import { withReader } from './with-reader.js';

const WHY_UNBOUND: Record<Unbound, string> = {
  no_lease: 'Hermes lists no session for it. Releases up to 0.20 do so only when max_concurrent_sessions is set.',
  dead_process: 'The Hermes process with that id has ended.',
  unknown_session: 'Its session has no messages yet.',
  ended: 'Its session has ended.',
  ambiguous: 'It holds more than one session.',
};

async function chosenSession(reader: TranscriptReader, { session, pid }: ShowInput): Promise<string> {
  if ((session === undefined) === (pid === undefined))
    throw new OnceoverError(
      'bad_input',
      'Name either a session or a pid. "onceover transcript list" shows the sessions.',
    );
  const binding = session === undefined ? await reader.bind({ pids: [pid!] }) : { session };
  if (binding.session !== null) return binding.session;
  throw new OnceoverError(
    'unbound',
    `No session for process ${pid}. ${WHY_UNBOUND[binding.reason]} Name the session instead.`,
  );
}

/** The rows are left out: they hold whole outputs, and what `display_kind` hides. */
function shown(
  { session, history, turns, first, last, hasMore, reset, stale }: Page,
  isForward: boolean,
): TranscriptPage {
  const more = isForward && !reset ? { newer: last } : { older: first };
  return { session, history, turns, first, last, ...(hasMore && more), reset, stale };
}

export function handle(input: ShowInput, context: Context): Promise<TranscriptPage> {
  const { before, since, from, limit, full, follow } = input;
  if (follow && (context.caller !== 'person' || before))
    throw new OnceoverError(
      'bad_input',
      'follow needs a terminal, and cannot start from before. Poll with since instead.',
    );
  const request = { before, since, from, limit, maxChars: full ? Infinity : undefined };
  const isForward = (since ?? from) !== undefined;

  return withReader(input, context, async (reader) => {
    const session = await chosenSession(reader, input);
    const described = async (page: Page): Promise<TranscriptPage> => ({
      ...shown(page, isForward),
      conversation: page.stale ? undefined : await reader.describe(session),
    });
    if (!follow) return described(await reader.page(session, request));

    let latest: TranscriptPage | undefined;
    for await (const page of reader.follow(session, { ...request, signal: context.signal })) {
      latest = { ...(latest ? shown(page, true) : await described(page)), newer: undefined };
      context.emit({ event: 'transcript', page: latest });
    }
    return { ...latest!, turns: [], older: undefined, conversation: undefined, reset: false };
  });
}
