import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunResult } from '@onceover/contract';
import { evidenceOf } from '../dashboard/handlers.js';
import { notBuilt } from '../dashboard/page-files.js';
import type { CellEvidence } from '../dashboard/page-shapes.js';
import type { Report } from '../experiments/declarations.js';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';

export type Subject = { run: RunResult } | { experiment: Report };

/** What the report's script draws. `evidence` holds each run's scenarios, by the run's id. */
export type ReportData = Subject & { evidence: Record<string, CellEvidence[]> };

const escape = (text: string): string => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** A report is passed on, and never shows these paths of the machine that made it. */
const withoutPaths = (key: string, value: unknown): unknown => {
  if (key === 'experiment') return { ...(value as Report), project: undefined };
  const isRun = typeof value === 'object' && value !== null && 'scenarios' in value && 'notApplicable' in value;
  if (!isRun) return value;
  const run = value as RunResult;
  return { ...run, file: undefined, scenarios: run.scenarios.map((one) => ({ ...one, screenshots: [] })) };
};

async function dataOf(subject: Subject): Promise<ReportData> {
  const runs =
    'run' in subject ? [subject.run] : [subject.experiment.run?.result, subject.experiment.run?.failure?.result];
  const evidence: ReportData['evidence'] = {};
  for (const { id } of runs.filter((run) => run !== undefined)) {
    const stored = await withHistory((history) => history.find(id));
    evidence[id] = await Promise.all(stored.result.scenarios.map((_, place) => evidenceOf(stored, place)));
  }
  return { ...subject, evidence };
}

/** One file that loads nothing. Only the dashboard's own script may run in it, and that draws the data as text. */
export async function toHtml(subject: Subject, { page = '' }: Context): Promise<string> {
  const built = await readFile(join(page, 'report', 'report.js'), 'utf8').catch(notBuilt);
  const script = built.replace(/<(?=\/script|!--)/gi, '\\x3C');
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'`;
  const data = JSON.stringify(await dataOf(subject), withoutPaths).replaceAll('<', '\\u003c');
  const { name = 'Experiment' } = 'run' in subject ? subject.run : subject.experiment;
  const title = escape(`${name}: ${'run' in subject ? subject.run.verdict : subject.experiment.status}`);
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
<title>${title} · Onceover</title></head>
<body><div id="root"></div><noscript>${title}. Allow this file's script to see the evidence.</noscript>
<script type="application/json" id="report">${data}</script>
<script>${script}</script></body></html>
`;
}
