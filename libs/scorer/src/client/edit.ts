import { EDIT_MARK, isSinkTable, type Pass, type ScenarioEvidence } from '@onceover/contract';
import type { Profile } from '../learn/profile.js';
import { attemptsAt, isAccepted, labelOf } from '../learn/writes.js';
import { noted, NOTHING, observed, type Assessment } from '../observation.js';
import { isReceiptTable } from '../state/bookkeeping.js';

/** Other content under the same key may be saved, or refused openly. It must not be confirmed and dropped. */
export function checkEdit(profile: Profile, { write, fired }: ScenarioEvidence, pass: Pass): Assessment {
  const wasAccepted = fired?.edit?.accepted ?? (isAccepted(attemptsAt(write, pass).at(-1)) && !pass.stopped);
  if (!wasAccepted) return noted('The app refused other content under the same key, and did not pretend to save it.');
  const changes = [...profile.read(pass.delta)].filter(([table]) => !isSinkTable(table));
  const records = changes.some(([table]) => !isReceiptTable(table))
    ? changes.filter(([table]) => !isReceiptTable(table))
    : changes;
  const isStored = records.some(([, { added, edits }]) =>
    [...added.flatMap(({ fields }) => [...fields.values()]), ...edits.map(({ to }) => to)].some((value) =>
      String(value).includes(EDIT_MARK),
    ),
  );
  const message = `${labelOf(write)} with the same key and other text was answered with success, and that text was not saved.`;
  return isStored ? NOTHING : observed({ kind: 'edit_lost', message });
}
