import type { Report } from '../experiments/declarations.js';
import { auditBlocks } from '../transcripts/audit-document.js';
import { ABSENT, runBlocks, type Block } from './document.js';

function sourceDetails({ source }: NonNullable<Report['run']>): Block {
  const { fingerprint, head, base, diff, truncated, untracked } = source;
  const extent = diff === '' ? 'no change' : truncated ? 'cut short' : 'whole';
  const facts: [string, string[]][] = [
    ['Fingerprint', [fingerprint]],
    ['Commit', [head ?? ABSENT]],
    ['Untracked', untracked.length > 0 ? untracked : ['none']],
    ['Diff', [base ? `against ${base.slice(0, 12)}, ${extent}` : ABSENT]],
  ];
  const blocks: Block[] = [{ kind: 'facts', facts }, ...(diff ? [{ kind: 'diff' as const, text: diff }] : [])];
  return { kind: 'details', title: 'The source of this run', blocks };
}

/** Today's status first, and apart from it what one past run proved. */
export function experimentDocument({ id, name, intent, status, reason, runs, run, conversation }: Report): Block[] {
  const audit = conversation ? auditBlocks(conversation) : [];
  const present: Block[] = [
    { kind: 'heading', text: `${name ?? 'Experiment'}, now`, status },
    { kind: 'text', text: reason },
    {
      kind: 'facts',
      facts: [
        ['Intent', [intent ?? ABSENT]],
        ['Experiment', [id]],
      ],
    },
  ];
  if (!run) return [...present, { kind: 'text', text: `Evidence of a run: ${ABSENT}.` }, ...audit];
  const heldTo = run.failure ? ` The failure was first reproduced in run ${run.failure.number}.` : '';
  return [
    ...present,
    { kind: 'heading', text: `Run ${run.number} of ${runs}, on the source as it was then`, status: run.status },
    { kind: 'text', text: run.reason + heldTo },
    ...runBlocks(run.result, run.accounts, run.failure?.result),
    sourceDetails(run),
    ...audit,
  ];
}
