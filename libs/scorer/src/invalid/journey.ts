import type { Evidence } from '@onceover/contract';
import { describeEnding } from '../client/outcome.js';
import { partsOf } from '../learn/effect.js';
import { writesIn } from '../learn/payload.js';
import type { Profile } from '../learn/profile.js';
import { isAccepted } from '../learn/writes.js';
import { NEEDS_FRESH_DATA } from './scenario.js';

/** Why the clean runs give nothing to hold a scenario against, if they do not. */
export function whyUntestable(
  profile: Profile,
  { blockedHosts, freshData }: Pick<Evidence, 'blockedHosts' | 'freshData'>,
): string | undefined {
  const sent = writesIn(profile.references.once[0]);
  if (sent.length === 0) {
    const changed = profile.references.once[0].delta.map(({ table }) => `\`${table}\``).join(', ');
    const byRead = changed && ` It did change ${changed}: a save by GET or by WebSocket cannot be faulted.`;
    const blocked =
      blockedHosts.length > 0
        ? ` These hosts were blocked, and may belong in allow_hosts: ${blockedHosts.join(', ')}.`
        : '';
    return `The journey sent no write (POST, PUT, PATCH or DELETE), so there is nothing to break. Add the step that saves, and a "see:" step after it.${byRead}${blocked}`;
  }
  if (partsOf(profile.effect).length > 0 && profile.savingWrites.length > 0) return undefined;
  const unsteady = [...profile.effect.unsteady];
  if (unsteady.length > 0)
    return freshData
      ? `Two clean runs changed ${unsteady.join(', ')} differently, so no effect could be learned. Make the journey save the same on every run.`
      : `The baseline is dirty: a second clean run found the first one's data in ${unsteady.join(', ')}. ${NEEDS_FRESH_DATA}`;
  const refused = sent.find((exchange) => !isAccepted(exchange));
  if (refused)
    return `The journey saved nothing: ${refused.method} ${refused.url} ${describeEnding(refused)}. Mend the journey so that it succeeds.`;
  const apart =
    profile.ignored.size > 0 ? `, apart from ${[...profile.ignored.keys()].join(', ')}, which are left out` : '';
  return `The journey changed nothing in the observed state${apart}. Check that state: names the store that the app writes to.`;
}
