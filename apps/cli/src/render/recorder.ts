import { plural } from '@onceover/operations';
import type { OperationEvent, OutputOf } from '@onceover/operations';
import type { Renderers } from './renderers.js';
import { dim, indent, inline, paint, plain } from './style.js';

type Trace = OutputOf<'traces.show'>;

const status = (code: number): string =>
  paint(code >= 500 || code === 0 ? 'red' : code >= 400 ? 'yellow' : 'green', code ? `${code}` : '---');

function traceLine(row: OutputOf<'traces.list'>['traces'][number]): string {
  const isUsual = row.outcome === 'complete' || row.outcome === 'injected';
  const marks = [row.drifted && 'drift', row.chaosRule, row.replayedFrom && 'replay', !isUsual && row.outcome].filter(
    Boolean,
  );
  const latency = `${row.latencyMs.toFixed(1)} ms`.padStart(10);
  return `${row.id} ${dim(row.at.slice(11, 19))} ${status(row.status)} ${dim(latency)}  ${inline(`${row.method} ${row.path}`)} ${paint('magenta', marks.join(' '))}`.trimEnd();
}

function message(title: string, { headers, body }: Trace['request']): string[] {
  const text = body.omitted
    ? dim(`(left out: ${body.omitted})`)
    : body.encoding
      ? dim('(binary; --json has it as base64)')
      : plain(body.text);
  const lines = [
    ...headers.map(([name, value]) => `${dim(`${name}:`)} ${inline(value)}`),
    ...(body.size > 0 ? ['', text] : []),
  ];
  return [
    '',
    paint('bold', title),
    ...indent(body.cut ? [...lines, dim(`(cut; ${body.size} bytes were sent)`)] : lines, 2),
  ];
}

const findingLine = ({ severity, kind, message }: Trace['findings'][number]): string =>
  `${paint(severity === 'note' ? 'dim' : 'red', kind)} ${inline(message)}`;

const groupLines = (groups: OutputOf<'drift'>['findings']): string[] =>
  groups.map(
    (group) =>
      `${inline(`${group.method} ${group.route}`)}  ${findingLine(group)} ${dim(`(${plural(group.count, 'trace')}, latest ${group.latestTrace})`)}`,
  );

const lostLine = (lost: number, reason?: string): string[] =>
  lost > 0 ? [paint('red', `${plural(lost, 'record')} could not be stored${reason ? `: ${reason}` : ''}.`)] : [];

const proxyLine = (proxy: OutputOf<'proxy.start'>): string =>
  [
    `${proxy.url} -> ${inline(proxy.target)} ${dim(`(pid ${proxy.pid}, ${plural(proxy.requests, 'request')})`)}`,
    ...lostLine(proxy.lost, proxy.error),
  ].join(' ');

const silentLines = (silent: OutputOf<'proxy.stop'>['silent']): string[] =>
  silent.map(({ url, pid }) => paint('red', `${url} (pid ${pid}) does not answer. It may be suspended.`));

function ruleLine(rule: OutputOf<'chaos.add'>): string {
  const details = [
    rule.fault === 'status' && rule.status,
    rule.latencyMs > 0 && `${rule.latencyMs} ms`,
    rule.probability < 1 && `probability ${rule.probability}`,
    rule.first && `first ${rule.first}`,
    rule.port && `port ${rule.port}`,
  ].filter(Boolean);
  const state = `${plural(rule.hits, 'hit')}, ${rule.active ? `until ${rule.expiresAt}` : 'spent'}`;
  return `${rule.id}  ${inline(`${rule.method ?? 'ANY'} ${rule.route}`)}  ${[rule.fault, ...details].join(', ')} ${dim(`(${state})`)}`;
}

const removedRules = ({ removed }: { removed: number }): string => `Removed ${plural(removed, 'rule')}.`;

function madeCase({ file, before, journey, variables, isolated, todo }: OutputOf<'record'>): string {
  const lines = [
    `Wrote ${file}: ${plural(journey, 'step')}${before > 0 ? `, after ${before} that sign in` : ''}.`,
    variables.length > 0 && `Secrets stay out of it. Export ${variables.join(', ')} before a run.`,
    !isolated && !todo && "Its database is outside {data}, so runs write to the app's real one.",
    todo ? `It cannot run yet. ${todo}` : `Run it with: onceover run ${file}`,
  ];
  return plain(lines.filter(Boolean).join('\n'));
}

export function printRecorderEvent(event: OperationEvent): void {
  if (event.event === 'recording')
    console.log(
      `Recording ${plain(event.target)}. Send its traffic to ${paint('bold', event.url)}\n${dim('Ctrl-C stops.')}`,
    );
  if (event.event === 'records_lost') console.error(lostLine(event.lost, event.reason)[0]);
}

export const RECORDER_RENDERERS: Renderers = {
  init: madeCase,
  record: madeCase,
  'proxy.start': (proxy) => `Stopped ${proxyLine(proxy)}`,
  'proxy.stop': ({ stopped, silent }) =>
    [...stopped.map((proxy) => `Stopped ${proxyLine(proxy)}`), ...silentLines(silent)].join('\n') ||
    'No proxy is running.',
  'proxy.status': ({ proxies, silent, traces, bytes, store, lost, evicted, activeRules }) =>
    [
      ...(proxies.length + silent.length > 0
        ? [...proxies.map(proxyLine), ...silentLines(silent)]
        : ['No proxy is running.']),
      `${plural(traces, 'trace')}, ${(bytes / 2 ** 20).toFixed(1)} MiB, in ${plain(store)}`,
      ...(evicted > 0 ? [`${plural(evicted, 'older trace')} made way for newer ones.`] : []),
      ...(activeRules > 0 ? [paint('yellow', `${plural(activeRules, 'chaos rule')} in force.`)] : []),
      ...lostLine(lost),
    ].join('\n'),
  'proxy.clear': ({ traces, contracts }) =>
    `Deleted ${plural(traces, 'trace')} and ${plural(contracts, 'contract')}. Rules and settings stay.`,
  'proxy.settings': (settings) =>
    Object.entries(settings)
      .map(([name, value]) => `${name.padEnd(28)}${value}`)
      .join('\n'),
  'traces.list': ({ traces, total, totalIsExact, next }) =>
    [
      ...traces.map(traceLine),
      dim(
        `${traces.length} of ${totalIsExact ? '' : 'at least '}${plural(total, 'trace')}${next ? `. More: --before ${next}` : ''}`,
      ),
    ].join('\n'),
  'traces.show': (trace) =>
    [
      traceLine(trace),
      dim(`${trace.upstream} at ${trace.at}`),
      ...(trace.error ? [paint('red', trace.error)] : []),
      ...trace.findings.map(findingLine),
      ...message('Request', trace.request),
      ...message('Response', trace.response),
    ].join('\n'),
  'traces.curl': ({ command }) => plain(command),
  'traces.import': ({ imported, drifted }) => `Imported ${plural(imported, 'trace')}; ${drifted} drifted.`,
  drift: ({ routes, findings }) =>
    [
      ...routes.flatMap((route, index) => [
        ...(route.upstream === routes[index - 1]?.upstream ? [] : [paint('bold', route.upstream)]),
        `  ${inline(`${route.method.padEnd(6)} ${route.route}`)} ${dim(`${route.statuses.join(' ')}, ${plural(route.samples, 'sample')}${route.accepted ? ', accepted' : ''}`)}`,
      ]),
      ...(findings.length > 0
        ? ['', ...groupLines(findings)]
        : [routes.length > 0 ? '\nNo drift.' : 'No route has been learned.']),
    ].join('\n'),
  'drift.accept': ({ routes, traces }) => `Settled ${plural(routes, 'route')} and ${plural(traces, 'drifted trace')}.`,
  'drift.route': ({ routes }) => routes.map(inline).join('\n'),
  'drift.check': ({ checked, unread, lost, findings }) =>
    [
      ...groupLines(findings),
      ...lostLine(lost),
      ...(unread > 0 ? [dim(`${unread} of the bodies were cut, and not checked. Raise max_body_chars.`)] : []),
      `${plural(findings.length, 'finding')} in ${plural(checked, 'trace')}.`,
    ].join('\n'),
  'chaos.add': ruleLine,
  'chaos.list': ({ rules }) => rules.map(ruleLine).join('\n') || 'No rules.',
  'chaos.remove': removedRules,
  'chaos.clear': removedRules,
  replay: (report) =>
    [
      `${inline(`${report.method} ${report.url}`)}  ${paint('bold', report.transition)}${report.resolved ? paint('green', '  resolved') : ''}`,
      dim(`${report.latencyChangeMs > 0 ? '+' : ''}${report.latencyChangeMs} ms, stored as ${report.id}`),
      ...report.diff.map(
        ({ field, before = 'nothing', after = 'nothing' }) => `  ${inline(`${field}: ${before} -> ${after}`)}`,
      ),
      ...(report.diff.length === 0 ? [dim('  No difference was found in the bodies.')] : []),
      ...report.driftRemaining.map(findingLine),
    ].join('\n'),
  'demo.recorder': ({ ok }) =>
    ok
      ? 'Try it on your own service: onceover proxy start --target http://localhost:3000'
      : 'The demo did not go as it should. --json shows its traces.',
};
