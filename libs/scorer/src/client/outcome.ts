import {
  isWriteMethod,
  jsonLeaves,
  parseJson,
  pathOf,
  queryOf,
  ROUTING_PARAMETERS,
  troubleOn,
} from '@onceover/contract';
import type { Exchange, Pass, ScenarioEvidence } from '@onceover/contract';
import type { Profile } from '../learn/profile.js';
import { attemptsAt, isAccepted, labelOf } from '../learn/writes.js';
import { combine, noted, NOTHING, observed, type Assessment } from '../observation.js';
import { excerpt } from '../words.js';

const ALREADY = /\balready\b/i;

const failed = (message: string): Assessment => observed({ kind: 'retry_failed', message });

export function describeEnding({ reply, fate }: Exchange): string {
  if (!reply) return fate === 'pending' ? 'got no answer' : 'had its connection cut by the app';
  const text = excerpt(reply.body.replace(/<[^<>]*>/g, ' '));
  return `was answered with ${reply.status}${text ? ` (${text})` : ''}`;
}

/** Some APIs answer 200 and put the failure in the body. */
function reportsError(exchange: Exchange | undefined): boolean {
  return jsonLeaves(parseJson(exchange?.reply?.body ?? '')).some(([path, value]) => {
    if (path === 'ok' || path === 'success') return value === false;
    if (path === 'status') return /^(error|fail)/.test(String(value));
    return /^errors?(\.|$)/.test(path) && Boolean(value);
  });
}

function pageAt(url: string): string {
  const query = queryOf(url);
  return [pathOf(url), ...ROUTING_PARAMETERS.map((name) => query.get(name))].join();
}

/** A read that worked in the clean run and is now a server error. */
function brokenPage(clean: Pass, since: Exchange[]): Exchange | undefined {
  const alwaysBroken = new Set(clean.exchanges.filter((e) => !isAccepted(e)).map(({ url }) => pageAt(url)));
  return since.find(
    ({ method, url, reply }) => !isWriteMethod(method) && (reply?.status ?? 0) >= 500 && !alwaysBroken.has(pageAt(url)),
  );
}

function lineWith(screen: string, word: string): string {
  return excerpt(screen.split('\n').find((line) => line.includes(word)) ?? word);
}

/** Whether the client ended on success. */
export function checkOutcome(
  profile: Profile,
  scenario: ScenarioEvidence,
  pass: Pass,
  allowed: number[] = [],
): Assessment {
  const [clean] = profile.references.once;
  const { write, recovery } = scenario;
  const last = attemptsAt(write, pass).findLast(({ fate }) => fate !== 'dropped' && fate !== 'lost');
  const status = last?.reply?.status;
  const ending = last && `The retry of ${labelOf(write)} ${describeEnding(last)}`;

  // A page that shows its confirmation has understood the refusal, and a deleted thing is as gone as was asked.
  const isUnderstood =
    status !== undefined &&
    status < 500 &&
    !pass.stopped &&
    (recovery?.confirmable === true || (write.method === 'DELETE' && (status === 404 || status === 410)));
  const [usual] = attemptsAt(write, clean);
  const hasErrorStatus = !isAccepted(last) && status !== usual?.reply?.status && !allowed.includes(status!);
  const isRefused = last !== undefined && (hasErrorStatus || (reportsError(last) && !reportsError(usual)));
  const since = pass.exchanges.slice(last ? pass.exchanges.indexOf(last) : scenario.fired!.exchange);
  const broken = brokenPage(clean, since);
  const damage = broken
    ? failed(`After the fault, ${broken.method} ${broken.url} ${describeEnding(broken)}.`)
    : undefined;
  if (isRefused && !isUnderstood)
    return combine([failed(`${ending}, so the client did not end on success.`), damage ?? NOTHING]);
  if (damage) return damage;

  const [screen, cleanScreen] = [pass.screen ?? '', clean.screen ?? ''];
  const trouble = troubleOn(screen, cleanScreen);
  if (pass.stopped) {
    // "Already posted", after the usual redirect, is as good as the usual confirmation.
    const isLastWrite = !profile.savingWrites.some(({ step }) => step > write.step);
    const isUsualReply = status === usual?.reply?.status && status !== 200 && !trouble;
    const saysAlready = ALREADY.test(screen) && !ALREADY.test(cleanScreen);
    if (isLastWrite && isUsualReply && saysAlready)
      return noted(`After the retry the page says "${lineWith(screen, 'lready')}" in place of its usual confirmation.`);
    return failed(`The journey could not be finished after the fault: ${pass.stopped.message}`);
  }

  const hole = ['undefined', 'NaN'].find((word) => screen.includes(word) && !cleanScreen.includes(word));
  if (hole)
    return observed({
      kind: 'wrong_record',
      message: `The page lost its record: "${lineWith(screen, hole)}".`,
    });
  if (trouble && !recovery?.confirmable && last?.reply && last.reply.body.includes(trouble))
    return failed(`After the retry the page says "${lineWith(screen, trouble)}".`);
  return isRefused ? noted(`${ending}, which the client took as done.`) : NOTHING;
}
