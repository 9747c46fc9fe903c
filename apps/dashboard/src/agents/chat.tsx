import type { PageOutput } from '@onceover/operations';
import { useState, type ReactNode } from 'react';
import { LIVE_MS, useAction, useQuery } from '../calls.js';
import { Loaded, Problem } from '../parts/states.js';
import { Badge, Block, clockOf } from '../parts/text.js';
import { link } from '../route.js';

type Item = PageOutput<'transcript.show'>['turns'][number]['items'][number];
type Step = Extract<Item, { kind: 'work' }>['steps'][number];

const SPEAKERS = { prompt: 'User', steer: 'User, meanwhile', reply: 'Agent', reasoning: 'Reasoning', notice: 'Notice' };

function ToolStep({ step: { session, label, status, call, result } }: { step: Step }): ReactNode {
  const { act, isBusy, error } = useAction();
  const [whole, setWhole] = useState<string>();
  const readWhole = (row: number): void =>
    act(async (transport) => {
      let text = '';
      for (let offset: number | undefined = 0; offset !== undefined;) {
        const part: PageOutput<'transcript.output'> = await transport.call('transcript.output', {
          session,
          row,
          offset,
        });
        text += part.text;
        offset = part.nextOffset;
      }
      setWhole(text);
    });
  return (
    <details>
      <summary>
        <Badge word={status} /> <code>{label}</code>
      </summary>
      <div className="stack">
        {call && <Block>{call.text}</Block>}
        {result && <Block>{whole ?? result.text}</Block>}
        {result?.isCut && whole === undefined && (
          <div>
            <button disabled={isBusy} onClick={() => readWhole(result.row)}>
              Show the whole output
            </button>
          </div>
        )}
        <Problem error={error} />
      </div>
    </details>
  );
}

const Said = ({ item }: { item: Item }): ReactNode =>
  item.kind === 'work' ? (
    <details className="work">
      <summary className="dim">{item.summary}</summary>
      <div className="stack">
        {item.steps.map((step, place) => (
          <ToolStep key={place} step={step} />
        ))}
      </div>
    </details>
  ) : (
    <div className={`said ${item.kind}`}>
      <small>
        {SPEAKERS[item.kind]} · {clockOf(item.at)}
      </small>
      <p>{item.text}</p>
      {item.attachments && <small>{item.attachments.join(', ')}</small>}
    </div>
  );

const keyOf = (item: Item): string =>
  item.kind === 'work' ? `work ${item.steps[0]?.call?.row ?? item.steps[0]?.result?.row}` : `${item.kind} ${item.row}`;

export const Chat = ({ session, before }: { session: string; before?: string }): ReactNode => (
  <Loaded query={useQuery('transcript.show', { session, before }, before ? undefined : LIVE_MS)}>
    {({ conversation, turns, older, stale }) => (
      <div className="stack chat">
        <div>
          <h2>{conversation?.title || session}</h2>
          <p className="dim">{[session, conversation?.model].filter(Boolean).join(' · ')}</p>
        </div>
        {stale && <p className="problem">The store cannot be read just now. This is what it last held.</p>}
        {older && <a href={link('transcripts', { id: session, before: older })}>Earlier messages</a>}
        {turns
          .flatMap(({ items }) => items)
          .map((item) => (
            <Said key={keyOf(item)} item={item} />
          ))}
        {before && <a href={link('transcripts', { id: session })}>Latest messages</a>}
      </div>
    )}
  </Loaded>
);
