import { relative, resolve } from 'node:path';
import { isLoopback } from '@onceover/recorder';
import type { Context } from '../../operation.js';
import type { Recorded, RecordInput } from './declarations.js';
import { badInput, filterOf } from '../inputs.js';
import { CaseFile } from './case-file.js';
import { httpJourney } from './http-journey.js';
import { Variables, type Journey } from './journey.js';

const NO_STATE = 'Name the database that the app writes under state:, and remove this line.';
const REMOTE =
  'This traffic went to another machine, and a run repeats its writes. Point app: at a test copy, and remove this line.';

async function fromTraffic(file: CaseFile, input: RecordInput, variables: Variables, cwd: string): Promise<Journey> {
  const { harTraces, recordedTraces } = await import('./from-traffic.js');
  const filter = filterOf({ upstream: input.upstream, since: input.since, until: input.until });
  const traces = await (input.har ? harTraces(input.har, cwd, filter) : recordedTraces(filter));
  const journey = httpJourney(traces, variables);
  if (!file.input.app) {
    const { hostname, origin } = new URL(traces[0]!.upstream);
    const isLocal = isLoopback(hostname) && origin.startsWith('http:');
    if (!isLocal) file.set('setup_required', REMOTE);
    file.set('app', { url: isLocal ? origin : 'http://127.0.0.1:3000' });
  }
  return journey;
}

/** Gives the secrets that were typed too, for a run that follows at once. They are never written down. */
export async function recordCase(
  input: RecordInput,
  context: Context,
): Promise<{ made: Recorded; typed: Record<string, string> }> {
  const { start, setup, url, sqlite, traces, har } = input;
  if (traces && har) throw badInput('har', 'give --traces or --har, not both.');
  if (start && url) throw badInput('url', 'give --start or --url, not both.');
  if (setup && !start) throw badInput('setup', 'goes with --start.');
  const file = await CaseFile.open(resolve(context.cwd, input.file), input.force);
  const cwd = relative(file.folder, context.cwd) || undefined;
  if (start ?? url) file.set('app', start ? { start, setup, cwd } : { url });
  if (sqlite)
    file.set('state', [
      { sqlite: sqlite.startsWith('{') ? sqlite : relative(file.folder, resolve(context.cwd, sqlite)) },
    ]);
  if (!traces && !har && !file.input.app)
    throw badInput('start', 'say how to start the app with --start, or where it runs with --url.');

  const variables = new Variables();
  const steps =
    traces || har
      ? await fromTraffic(file, input, variables, context.cwd)
      : await (await import('./from-browser.js')).fromBrowser(file, input, variables, context);
  if (!file.input.state) {
    file.set('state', [{ sqlite: 'app.db' }]);
    file.set('setup_required', `${NO_STATE} ${file.input.setup_required ?? ''}`.trim());
  }
  await file.save(steps);

  const { app, state, setup_required: todo } = file.input;
  const written = JSON.stringify(steps);
  const made = {
    file: file.path,
    before: steps.before.length,
    journey: steps.journey.length,
    variables: Object.keys(variables.values).filter((name) => written.includes(`{env.${name}}`)),
    isolated: !app?.url && [state].flat().every((store) => JSON.stringify(store).includes('{data}')),
    todo: todo?.toString(),
  };
  return { made, typed: variables.values };
}

export const handle = async (input: RecordInput, context: Context): Promise<Recorded> =>
  (await recordCase(input, context)).made;
