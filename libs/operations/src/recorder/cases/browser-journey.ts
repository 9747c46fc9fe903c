import type { StepInput } from '@onceover/contract';
import { replaceMasks } from '@onceover/recorder/recording';
import { createRedactor, isSecretName } from '@onceover/redact';
import { confirmationIn } from './confirmation.js';
import { boundsOf, type Journey, type Variables } from './journey.js';
import type { Gesture, Screen } from './page-watcher.js';
import type { Uploads } from './uploads.js';

export interface Visit {
  origin: string;
  gestures: Gesture[];
  screens: Screen[];
  /** The bytes of each upload, by the time of its gesture. */
  files: Map<number, Buffer>;
  /** When each write was sent. */
  writes: number[];
}

const isSecret = ({ kind, isHidden, name = '' }: Gesture): boolean =>
  kind === 'fill' && (isHidden || isSecretName(name));

/** Each key typed is a gesture of its own. The last of a run has the whole text. */
function withoutKeystrokes(gestures: Gesture[]): Gesture[] {
  const kept: Gesture[] = [];
  for (const gesture of gestures.toSorted((one, other) => one.at - other.at)) {
    const last = kept.at(-1);
    if (last?.kind !== 'fill' || gesture.kind !== 'fill' || last.selector !== gesture.selector) kept.push(gesture);
    else kept[kept.length - 1] = { ...gesture, at: last.at, isHidden: last.isHidden || gesture.isHidden };
  }
  return kept;
}

/** The steps of a visit. Signing in goes under `before`, and every secret becomes a variable. */
export function browserJourney(
  { origin, writes, screens, files, ...visit }: Visit,
  variables: Variables,
  uploads: Uploads,
): Journey {
  const gestures = withoutKeystrokes(visit.gestures);
  const secrets = new Map(gestures.filter(isSecret).map(({ value, name }) => [value, name || 'password']));
  secrets.delete('');
  const redactor = createRedactor({ secrets: [...secrets.keys()] });
  const masked = (text: string): string =>
    replaceMasks(text, { kind: 'url' }, (field, mask) => {
      const typed = [...secrets.keys()].find((secret) => redactor.text(secret) === mask);
      return typed === undefined
        ? variables.placeholder(mask, field.split('.').at(-1)!)
        : variables.placeholder(typed, secrets.get(typed)!);
    });
  const goto = (url: string): StepInput => ({
    goto: masked(redactor.url(url.startsWith(`${origin}/`) ? url.slice(origin.length) : url)),
  });

  function stepOf({ kind, at, url, selector, value }: Gesture): StepInput {
    if (kind === 'goto') return goto(url);
    if (kind === 'press') return { press: { selector, key: value } };
    if (kind === 'upload') return { upload: { selector, file: uploads.add(value, files.get(at)) } };
    if (kind === 'click') return { click: selector };
    if (kind === 'check') return { check: selector };
    if (kind === 'uncheck') return { uncheck: selector };
    const text = secrets.has(value) ? variables.placeholder(value, secrets.get(value)!) : masked(redactor.text(value));
    return kind === 'fill' ? { fill: { selector, value: text } } : { select: { selector, value: text } };
  }

  let hasSecret = false;
  const [start, end] = boundsOf(
    gestures.map((gesture, index) => {
      const wrote = writes.some((at) => at >= gesture.at && at < (gestures[index + 1]?.at ?? Infinity));
      const signsIn = wrote && hasSecret && gesture.kind !== 'fill';
      hasSecret = isSecret(gesture) || (hasSecret && !signsIn);
      return { writes: wrote, signsIn };
    }),
  );
  const steps = gestures.slice(0, end).map(stepOf);
  const typed = gestures.filter(({ kind }) => kind === 'fill').map(({ value }) => value);
  const see = confirmationIn(screens, gestures[end - 1]!.at, gestures[end]?.at ?? Infinity, typed);
  if (see) steps.push({ see });
  // The journey is walked more than once, so it starts by going to its page.
  const opening = gestures[start]!.kind === 'goto' ? [] : [goto(gestures[start]!.url)];
  return { before: steps.slice(0, start), journey: [...opening, ...steps.slice(start)] };
}
