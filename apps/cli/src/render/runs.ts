import { plural } from '@onceover/operations';
import type { Renderers } from './renderers.js';
import { renderRun } from './run.js';
import { badge, dim, mark, plain, section } from './style.js';

/** Each run was printed as it finished, so `demo` and `run` only sum up. */
export const RUN_RENDERERS: Renderers = {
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
  report: (run) => renderRun(run, true),
};
