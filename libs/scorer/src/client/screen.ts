import type { Pass, Write } from '@onceover/contract';
import type { Profile } from '../learn/profile.js';
import { storedText } from '../learn/work.js';
import { NOTHING, observed, type Assessment } from '../observation.js';
import { quoted, times } from '../words.js';

/** Whether a page whose storage is right shows the user's entry more often than it does after a clean run. */
export function checkShownOnce(profile: Profile, write: Write, pass: Pass): Assessment {
  const text = storedText(profile, write);
  if (!text || pass.screen === undefined) return NOTHING;
  const count = ({ screen = '' }: Pass): number => screen.split('\n').filter((line) => line.includes(text)).length;
  const [shown, usual] = [count(pass), Math.max(...profile.references.once.map(count))];
  if (usual === 0 || shown <= usual) return NOTHING;
  return observed({
    kind: 'false_failure',
    message: `The page shows ${quoted(text)} ${times(shown)}, and it is saved once.`,
  });
}
