import type { ReactNode } from 'react';
import { useQuery } from '../calls.js';
import { Item, Split } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { dateOf } from '../parts/text.js';
import { link, type Route } from '../route.js';
import { Chat } from './chat.js';

export function Transcripts({ id, query: { before } }: Route): ReactNode {
  const { data, error } = useQuery('transcript.list', { limit: 100 }, 2000);
  const open = id ?? data?.conversations[0]?.id;
  if (!open)
    return (
      (data || error) && (
        <Empty title="No conversations to show" command="HERMES_HOME=/path/to/hermes onceover dashboard">
          {error?.message ?? 'Conversations with Hermes appear here. If its home is elsewhere, name it.'}
        </Empty>
      )
    );
  const side = data?.conversations.map(({ id, sessions, title, startedAt }) => (
    <Item
      key={id}
      href={link('transcripts', { id })}
      isOpen={id === open || sessions.includes(open)}
      title={title || id}
      detail={dateOf(startedAt)}
    />
  ));
  return (
    <Split label="Conversations" side={side}>
      <Chat session={open} before={before} />
    </Split>
  );
}
