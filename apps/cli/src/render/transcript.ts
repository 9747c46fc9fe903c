import type { OutputOf } from '@onceover/operations';
import type { Renderers } from './renderers.js';
import { dim, indent, paint, plain } from './style.js';

type Page = OutputOf<'transcript.show'>;
type Item = Page['turns'][number]['items'][number];
type Step = Extract<Item, { kind: 'work' }>['steps'][number];

const SPEAKERS = { prompt: 'You', steer: 'You, mid-turn', reply: 'Hermes', reasoning: 'Reasoning', notice: 'Notice' };

const timeOf = (at: number): string => new Date(at).toLocaleString('sv');

/** Tabs and Windows line ends cannot steer a terminal, and code is full of them. */
const asText = (text: string): string => text.replaceAll('\r\n', '\n').split('\t').map(plain).join('\t');

function stepLines({ session, label, status, exitCode, result }: Step): string[] {
  const failure = paint('red', exitCode ? ` (failed, exit ${exitCode})` : ' (failed)');
  const outcome = { ok: '', failed: failure, unanswered: dim(' (no result yet)') }[status];
  const output = result?.text ? [asText(result.text.trimEnd())] : [];
  if (result?.isCut)
    output.push(dim(`All ${result.chars} characters: onceover transcript output ${session} ${result.row}`));
  return [plain(label) + outcome, ...indent(output, 2)];
}

function renderItem(item: Item): string {
  if (item.kind === 'work')
    return [`${paint('bold', 'Work')} ${dim(item.summary)}`, ...indent(item.steps.flatMap(stepLines), 2)].join('\n');
  const speaker = paint(item.kind === 'prompt' ? ['bold', 'cyan'] : 'bold', SPEAKERS[item.kind]);
  const attached = (item.attachments ?? []).map((kind) => dim(`[${kind}]`));
  return [
    `${speaker} ${dim(`row ${item.row}, ${timeOf(item.at)}`)}`,
    ...indent([asText(item.text), ...attached], 2),
  ].join('\n');
}

function heading({ id, title, relation, parent, children }: NonNullable<Page['conversation']>): string {
  const origin = parent === null ? [] : [`${relation} of ${parent}`];
  const related = [...origin, ...children.map((child) => `${child.relation}: ${child.id}`)];
  return [`${paint('bold', title || 'Untitled')} ${dim(id)}`, ...related.map(dim)].join('\n');
}

export const renderPage = ({ conversation, turns, older, newer, reset, stale }: Page): string =>
  [
    conversation && heading(conversation),
    reset && paint('yellow', 'The conversation was rewound or rewritten. This is how it ends now.'),
    stale && paint('yellow', "Hermes's store is busy, so there may be more than this."),
    older && dim(`Earlier messages: --before ${older}`),
    ...turns.flatMap(({ items }) => items.map(renderItem)),
    newer && dim(`Later messages: --since ${newer}`),
  ]
    .filter(Boolean)
    .join('\n\n');

export const TRANSCRIPT_RENDERERS: Renderers = {
  'transcript.list'({ home, conversations, hasMore, profiles }) {
    const lines = conversations.map(
      ({ id, startedAt, title }) => `${plain(id)}  ${dim(timeOf(startedAt))}  ${plain(title)}`,
    );
    if (lines.length === 0) lines.push(plain(`No conversations in ${home}.`));
    if (hasMore) lines.push(dim('There are more: use --limit or --offset.'));
    const others = profiles.filter((profile) => profile.home !== home).map(({ name }) => name);
    if (others.length > 0) lines.push(dim(`Other profiles, for --profile: ${others.join(', ')}`));
    return lines.join('\n');
  },
  'transcript.show': renderPage,
  'transcript.rows': ({ rows }) =>
    rows
      .flatMap(({ id, role, displayKind, content, toolCalls = [] }) => [
        paint('bold', [id, role, displayKind].filter(Boolean).join(' ')),
        ...indent(
          [content, ...toolCalls.map((call) => `${call.name} ${call.arguments}`)].filter(Boolean).map(asText),
          2,
        ),
      ])
      .join('\n'),
  'transcript.output': ({ text }) => asText(text),
  'transcript.search'({ hits, hasMore }) {
    const lines = hits.map(
      ({ session, row, role, snippet }) => `${dim(`${session} row ${row} ${role}`)}  ${plain(snippet)}`,
    );
    return [...lines, ...(hasMore ? [dim('There are more: use --limit.')] : [])].join('\n') || 'Nothing found.';
  },
  'transcript.export': ({ markdown, file }) => asText(markdown?.trimEnd() ?? `Wrote ${file}`),
};
