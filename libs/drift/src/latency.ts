import { createHash } from 'node:crypto';
import { ENOUGH } from './compare.js';
import { finding, type Finding } from './finding.js';
import type { Sample } from './sample.js';

type Timing = [call: string, ms: number];

/** A stretch in which nearly all of a route's replies were unusually slow. */
interface Spell {
  from: number;
  /** When the last reply that counted arrived. A request sent before that may have met the same stall. */
  until: number;
  slow: number;
  usual: number;
  /** Slow calls, one after another: how many were once quick, and those that were never timed before. */
  repeats: number;
  strangers: Timing[];
}

/** How fast an endpoint answers with success. */
export interface Pace {
  /** The first times, which are the baseline. */
  latencies: number[];
  /** The best time of each distinct call in the baseline. */
  calls?: Record<string, number>;
  spell?: Spell;
  /** When its latest request was sent, and how long that took. */
  latestAt?: number;
  latestMs?: number;
}

const SLOWER = { times: 4, byMs: 200 };
/** A call that was never timed may just cost more, so it takes more of those. */
const SUSTAINED = { repeats: 5, strangers: 20, forMs: 3000 };
const SLOW_PER_USUAL = 4;
const BASELINE = 31;
/** The routes that tell how busy the machine is, and the most that they can excuse. */
const WITNESSES = { most: 9, withinMs: 60_000, mostTimes: 10 };

const quantile = (values: number[], share: number): number | undefined =>
  values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

/** The median, which a slow first call does not skew. */
export const usualLatency = ({ latencies }: Pace): number | undefined => quantile(latencies, 0.5);

/** Calls with the same path, query and size of body are taken to cost the same. */
const callOf = ({ path, requestSize = 0 }: Sample): string =>
  createHash('sha256').update(`${requestSize} ${path}`).digest('hex').slice(0, 8);

const isSustained = ({ from, until, repeats, strangers }: Spell): boolean =>
  repeats / SUSTAINED.repeats + strangers.length / SUSTAINED.strangers >= 1 && until - from >= SUSTAINED.forMs;

function learnTime(pace: Pace, [call, ms]: Timing): void {
  if (pace.latencies.length >= BASELINE) return;
  pace.latencies.push(ms);
  const calls = (pace.calls ??= {});
  calls[call] = Math.min(ms, calls[call] ?? ms);
}

function countUsual(pace: Pace, spell: Spell): void {
  if (++spell.usual * SLOW_PER_USUAL <= spell.slow) return;
  pace.spell = undefined;
  // Calls that were slow among quick ones show how far the route's cost varies.
  if (!isSustained(spell)) for (const timing of spell.strangers) learnTime(pace, timing);
}

function countSlow(pace: Pace, [call, ms]: Timing, sentAt = pace.spell?.until ?? 0): Spell {
  const spell = (pace.spell ??= { from: sentAt, until: sentAt, slow: 0, usual: 0, repeats: 0, strangers: [] });
  // Capped, so that a long spell still ends soon after the route recovers.
  if (spell.slow < SUSTAINED.strangers * SLOW_PER_USUAL) spell.slow++;
  else spell.usual = Math.max(0, spell.usual - 1 / SLOW_PER_USUAL);
  if (sentAt < spell.until) return spell;
  spell.until = Math.floor(sentAt + ms);
  if (pace.calls?.[call] !== undefined) spell.repeats++;
  else if (spell.strangers.length < SUSTAINED.strangers && spell.strangers.every(([other]) => other !== call))
    spell.strangers.push([call, ms]);
  return spell;
}

/** What this call should take: as long as it took before, or else as long as the route's costlier calls. */
function expectedOf(pace: Pace, call: string): number {
  const own = pace.calls?.[call];
  return own === undefined ? quantile(pace.latencies, 0.9)! : Math.max(own, usualLatency(pace)!);
}

/** How many times slower than usual the upstream's other routes are just now. */
function loadOn(others: Pace[], now = 0): number {
  const slowdowns = others
    .filter(
      ({ latencies, latestAt = -Infinity }) =>
        latencies.length >= ENOUGH.forType && now - latestAt < WITNESSES.withinMs,
    )
    .sort((one, other) => other.latestAt! - one.latestAt!)
    .slice(0, WITNESSES.most)
    .map((pace) => pace.latestMs! / Math.max(1, usualLatency(pace)!));
  return Math.min(Math.max(1, quantile(slowdowns, 0.5) ?? 1), WITNESSES.mostTimes);
}

const isFarOver = (ms: number, expected: number): boolean =>
  ms > Math.max(SLOWER.times * expected, expected + SLOWER.byMs);

const slowReply = (severity: Finding['severity'], expected: string, ms: number): Finding[] => [
  finding('latency_regression', severity, '$latency_ms', expected, `${Math.round(ms)} ms`),
];

/**
 * Healthy services have slow routes, costly arguments, slow moments and busy machines, and those are notes. Only a
 * slowdown of one route that lasts is drift. `pace` is absent for a reply that is no success. It learns from the replies
 * that are not slow.
 */
export function auditLatency(
  pace: (Pace & { accepted: boolean }) | undefined,
  sample: Sample,
  limitMs: number,
  allPaces: () => Pace[],
): Finding[] {
  const { latencyMs: ms } = sample;
  if (ms === undefined) return [];
  if (pace) {
    pace.latestAt = sample.at ?? 0;
    pace.latestMs = ms;
  }
  if (pace && ms > SLOWER.byMs && pace.latencies.length >= (pace.accepted ? 1 : ENOUGH.forType)) {
    const call = callOf(sample);
    const expected = expectedOf(pace, call);
    if (isFarOver(ms, expected)) {
      const load = loadOn(
        allPaces().filter((other) => other !== pace),
        sample.at,
      );
      const usual = `about ${Math.round(expected)} ms`;
      if (!isFarOver(ms, expected * load)) {
        if (pace.spell) countUsual(pace, pace.spell);
        return slowReply('note', usual, ms);
      }
      const spell = countSlow(pace, [call, ms], sample.at);
      return slowReply(isSustained(spell) ? 'medium' : 'note', usual, ms);
    }
  }
  if (pace?.spell) countUsual(pace, pace.spell);
  if (pace && pace.latencies.length < BASELINE) learnTime(pace, [callOf(sample), ms]);
  return limitMs > 0 && ms > limitMs ? slowReply('note', `at most ${limitMs} ms`, ms) : [];
}

export function mergePaces(into: Pace, from: Pace): void {
  into.latencies = [...into.latencies, ...from.latencies].slice(0, BASELINE);
  into.calls = Object.fromEntries(Object.entries({ ...into.calls, ...from.calls }).slice(0, BASELINE));
}

/** A route that is slow now is accepted as slow, and learns its times afresh. */
export function acceptPace(pace: Pace): void {
  if (pace.spell && isSustained(pace.spell)) Object.assign(pace, { latencies: [], calls: undefined, spell: undefined });
}
