import { plural } from '@onceover/operations';
import type { OperationEvent, OutputOf } from '@onceover/operations';
import type { Renderers } from './renderers.js';
import { dim, indent, inline, mark, paint, plain, section } from './style.js';

type Entry = OutputOf<'lease.status'>['pending'][number];

function entryLines({ kind, id, source, task, text, options, question }: Entry): string {
  const subject = question ? `${kind === 'answer' ? 'to' : 'of'} ${question.id}` : id;
  const body = [
    ...(question ? [dim(question.text)] : []),
    ...(text ? [plain(text)] : []),
    ...options.map((option) => `- ${inline(option)}`),
  ];
  return [`${paint('bold', kind)} ${inline(`${subject}, from ${source}, on ${task}`)}`, ...indent(body, 4)].join('\n');
}

const entries = (title: string, list: Entry[], hasMore: boolean): string =>
  section(
    title,
    [...list.map(entryLines), ...(hasMore ? [dim('There are more: see "lease context --limit".')] : [])],
    'None.',
  );

function eventLine(event: OperationEvent): string | undefined {
  switch (event.event) {
    case 'acquired':
      return `Speaking as ${inline(event.owner)}, at epoch ${event.epoch}.`;
    case 'standby':
      return `Standing by. ${inline(event.speaker)} speaks at epoch ${event.epoch}.`;
    case 'published':
      return dim(`Published ${plural(event.count, 'event')}, up to number ${event.through}.`);
    case 'fenced':
      return `Refused: epoch ${event.epoch} is over.`;
    case 'released':
      return `Released epoch ${event.epoch}.`;
    case 'recovered':
      return 'The database is back.';
    case 'publication':
      return `${event.seq}. ${entryLines(event)}`;
    case 'lease_step':
      return `${mark(event.ok)} ${plain(event.text)}`;
    default:
      return undefined;
  }
}

export function printLeaseEvent(event: OperationEvent): void {
  if (event.event === 'error') console.error(plain(event.message));
  const line = eventLine(event);
  if (line) console.log(line);
}

function speakerLine({ lease, role }: OutputOf<'lease.status'>): string {
  if (lease?.active) return `${inline(lease.owner)} holds "${inline(role)}" at epoch ${lease.epoch}.`;
  return `Nobody holds "${inline(role)}". Reports wait until "onceover lease run" starts.`;
}

const receipt =
  (done: string) =>
  ({ duplicate }: { duplicate: boolean }): string =>
    duplicate ? `Already ${done}.` : `${done[0]!.toUpperCase()}${done.slice(1)}.`;

export const LEASE_RENDERERS: Renderers = {
  'lease.report': (output) =>
    [
      receipt('recorded')(output),
      output.sameAs &&
        inline(`${output.sameAs.source} asked the same as "${output.sameAs.id}": one answer serves both.`),
      output.speaker === null && 'Nobody is speaking, so it waits for "onceover lease run".',
    ]
      .filter(Boolean)
      .join(' '),
  'lease.answer': receipt('answered'),
  'lease.withdraw': receipt('withdrawn'),
  'lease.wait': ({ state, answer }) => (answer ? plain(answer.text) : `No answer: the question is ${state}.`),
  'lease.handover': ({ owner, epoch }) => `${inline(owner)} speaks at epoch ${epoch}.`,
  'lease.status'(status) {
    const { events, publications, answers, refused, pending } = status.counts;
    const counts = [plural(events, 'event'), plural(publications, 'publication'), plural(answers, 'answer')];
    return [
      speakerLine(status),
      `Standing by: ${inline(status.standbys.join(', ')) || 'nobody'}.`,
      dim([...counts, plural(refused, 'refused token')].join(', ')),
      entries(`Pending (${pending})`, status.pending, pending > status.pending.length),
    ].join('\n');
  },
  'lease.context': ({ pending, answers, updates, more }) =>
    [
      entries('Pending', pending, more.pending),
      entries('Answers', answers, more.answers),
      entries('Updates', updates, more.updates),
    ].join('\n\n'),
  'lease.audit': ({ entries: rows, tamperedAt }) =>
    [
      ...rows.map(
        ({ seq, at, action, epoch, actor }) => `${seq}. ${dim(at)} ${action.padEnd(8)}epoch ${epoch}  ${inline(actor)}`,
      ),
      `${mark(tamperedAt === null)} ${tamperedAt === null ? 'The audit is intact.' : `Row ${tamperedAt}, or its event, was edited or removed.`}`,
    ].join('\n'),
  'demo.lease': ({ ok, rounds }) =>
    ok
      ? `\n${plural(rounds.length, 'round')} passed. Start your own with "onceover lease run --name NAME".`
      : `\nRound ${rounds.length} did not go as it should. "--evidence FILE" keeps the details.`,
};
