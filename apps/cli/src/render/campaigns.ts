import { describePlan, plural, type OutputOf } from '@onceover/operations';
import type { Renderers } from './renderers.js';
import { badge, indent, mark, plain, section } from './style.js';

type Summary = OutputOf<'campaign.run'>;

const counted = ({ counts }: Pick<Summary, 'counts'>): string =>
  Object.entries(counts)
    .flatMap(([verdict, count]) => (count > 0 ? `${count} ${verdict}` : []))
    .join(', ');

export const CAMPAIGN_RENDERERS: Renderers = {
  'campaign.list': ({ campaigns, targetSets }) =>
    [
      section(
        'Campaigns',
        campaigns.map(
          ({ file, cases, error }) =>
            `${mark(!error)} ${plain(error?.split('\n')[0] ?? `${file}: ${cases!.join(', ')}`)}`,
        ),
        'None here.',
      ),
      section('Target sets', targetSets.map(plain), 'None.'),
    ].join('\n\n'),
  'campaign.validate': ({ plan, runs }) => `${plain(describePlan(plan))}\nValid, with ${plural(runs, 'run')}.`,
  'campaign.run': (summary) =>
    [
      ...indent(
        summary.cases.map((one) => `${badge(one.verdict, 8)}${plain(one.id)}: ${counted(one)}`),
        2,
      ),
      `${badge(summary.verdict)} campaign ${plain(summary.campaign)}: ${counted(summary)}`,
    ].join('\n'),
};
