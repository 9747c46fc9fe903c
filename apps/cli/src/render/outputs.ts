import type { OperationName } from '@onceover/operations';
import { AGENT_RENDERERS } from './agents.js';
import { CAMPAIGN_RENDERERS } from './campaigns.js';
import { EXPERIMENT_RENDERERS } from './experiments.js';
import { LEASE_RENDERERS } from './lease.js';
import { RECORDER_RENDERERS } from './recorder.js';
import type { Renderers } from './renderers.js';
import { renderRun } from './run.js';
import { badge, dim, mark, plain, plural, section } from './style.js';
import { TRANSCRIPT_RENDERERS } from './transcript.js';

/** What is left to print when an operation ends. Each run was printed as it finished. */
const RENDERERS: Renderers = {
  ...TRANSCRIPT_RENDERERS,
  ...RECORDER_RENDERERS,
  ...LEASE_RENDERERS,
  ...AGENT_RENDERERS,
  ...CAMPAIGN_RENDERERS,
  demo: ({ ok, runs }) =>
    ok
      ? `That took no assertions, only this case: ${plain(runs[0]!.file!)}\nCopy it beside your own app, and use "onceover run".`
      : 'The demo did not go as it should. "onceover doctor" checks this machine.',
  run(output) {
    if (!('runs' in output)) return '';
    const passed = output.runs.filter(({ verdict }) => verdict === 'PASS').length;
    return `${badge(output.verdict)} ${passed} of ${plural(output.runs.length, 'case')} passed`;
  },
  validate: ({ cases }) => cases.map(({ file, error }) => plain(error ?? `${file}: valid`)).join('\n'),
  list: ({ cases, runs }) =>
    [
      section(
        'Cases',
        cases.map(({ file, error }) => `${mark(!error)} ${plain(error?.split('\n')[0] ?? file)}`),
        'None here.',
      ),
      section(
        'Latest runs',
        runs.map((run) => `${run.id}  ${badge(run.verdict, 8)}${dim(run.startedAt)}  ${plain(run.name)}`),
        'None yet. Try "onceover demo".',
      ),
    ].join('\n\n'),
  ...EXPERIMENT_RENDERERS,
  report: (run) => renderRun(run, true),
  doctor: ({ checks }) =>
    checks.map(({ name, ok, detail }) => `${mark(ok)} ${name.padEnd(9)}${plain(detail)}`).join('\n'),
};

/** An operation with no renderer is shown as indented JSON. */
export function render(name: OperationName, output: unknown): string {
  if (output === undefined) return '';
  return RENDERERS[name]?.(output as never) ?? plain(JSON.stringify(output, null, 2));
}
