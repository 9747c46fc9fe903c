import { plural } from '@onceover/contract';
import type { Block } from '../formats/document.js';
import type { ConversationAudit } from './audit-shapes.js';

type Event = ConversationAudit['timeline'][number];

const MAX_CITED = 10;

function factLine({ text, rows }: ConversationAudit['facts'][number]): string {
  const cited =
    rows
      .slice(0, MAX_CITED)
      .map(({ row }) => row)
      .join(', ') + (rows.length > MAX_CITED ? ', …' : '');
  return rows.length === 0 ? text : `${text} (${rows.length === 1 ? 'row' : 'rows'} ${cited})`;
}

function eventLine(event: Event, session: string): [string, string[]] {
  const time = new Date(event.startedAt).toISOString().replace(/\.\d+/, '');
  if (event.kind === 'run') return [`Run ${event.number}`, [`${time}  ${event.status}, stored as ${event.id}`]];
  const { row, label, status, edits, touches, claim } = event;
  const notes = [
    status !== 'ok' && status,
    edits === 'maybe' && 'may edit the project',
    touches && `touches the ${touches}`,
    claim && `says ${claim.status}${claim.isBacked ? '' : ', with no such run stored'}`,
    event.session !== session && `in session ${event.session}`,
  ].filter(Boolean);
  return [`Row ${row}`, [`${time}  ${label}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`]];
}

export function auditBlocks({ session, lastReply, facts, timeline, omitted }: ConversationAudit): Block[] {
  const lines = facts.map((fact): [string, string[]] => [
    fact.isConcern ? 'Concern' : fact.answer === 'unknown' ? 'Unknown' : 'Sound',
    [factLine(fact)],
  ]);
  if (lastReply) lines.push(['Last reply', [`"${lastReply.text}" (row ${lastReply.row})`]]);
  const concerns = facts.filter(({ isConcern }) => isConcern).length;
  return [
    {
      kind: 'heading',
      text: `Conversation ${session}`,
      status: concerns > 0 ? plural(concerns, 'concern') : 'no concerns',
    },
    { kind: 'facts', facts: lines },
    { kind: 'heading', text: 'Timeline', status: `${timeline.length} of ${timeline.length + omitted} events` },
    { kind: 'facts', facts: timeline.map((event) => eventLine(event, session)) },
  ];
}
