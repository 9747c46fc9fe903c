import { auditBlocks, describePlan, experimentDocument, plural, type Block, type OutputOf } from '@onceover/operations';
import type { Renderers } from './renderers.js';
import { dim, indent, paint, plain } from './style.js';

type State = OutputOf<'experiment.status'>;

const LABEL_WIDTH = 15;
const COLOURS: Record<string, 'green' | 'red'> = { VERIFIED: 'green', PASS: 'green', REPRODUCED: 'red', FAIL: 'red' };

const label = (status = '', width = 0): string => paint(['bold', COLOURS[status] ?? 'yellow'], status.padEnd(width));
const standing = ({ status, reason }: Pick<State, 'status' | 'reason'>): string => `${label(status)} ${plain(reason)}`;

function stateText(state: State): string {
  const about = [state.name, state.project, plural(state.runs, 'run'), state.watched && 'watched'].filter(Boolean);
  return [
    standing(state),
    dim(`Experiment ${state.id}: ${about.join(', ')}`),
    dim(`Intent: ${state.intent ?? 'absent'}`),
  ].join('\n');
}

const preparedText = ({ plan, ...state }: OutputOf<'experiment.prepare'>): string =>
  `${stateText(state)}\n\n${plain(describePlan(plan))}\n\nNext: onceover experiment run ${state.id} --approve ${plan.digest}`;

function blockLines(block: Block): string[] {
  switch (block.kind) {
    case 'heading':
      return ['', `${paint('bold', block.text)}: ${label(block.status)}`];
    case 'text':
      return [plain(block.text)];
    case 'facts':
      return block.facts.flatMap(([name, lines]) =>
        lines.map((line, index) => dim((index === 0 ? name : '').padEnd(LABEL_WIDTH)) + plain(line)),
      );
    case 'diff':
      return [plain(block.text.replaceAll('\t', '    '))];
    case 'image':
      return [dim(`Screenshot (${block.name}): ${block.file}`)];
    case 'details':
      return [
        '',
        `${paint('bold', block.title)} ${label(block.status)}`,
        ...indent(block.blocks.flatMap(blockLines), 2),
      ];
    // The details that follow it say all that it does.
    case 'table':
      return [];
  }
}

function listText({ experiments }: OutputOf<'experiment.list'>): string {
  const width = Math.max(0, ...experiments.map(({ status }) => status.length));
  const lines = experiments.map(
    ({ id, status, name = '', intent = '' }) =>
      `${id}  ${label(status, width)}  ${plain(name)}  ${dim(intent.split('\n')[0]!)}`,
  );
  return lines.join('\n') || dim('None.');
}

function exportText({ file, bindings }: OutputOf<'experiment.export'>): string {
  const names = Object.entries(bindings).map(([name, what]) => `  ${name}: ${what}`);
  return plain([`Wrote ${file}`, 'Read it before you share it. An import must bind:', ...names].join('\n'));
}

export const EXPERIMENT_RENDERERS: Renderers = {
  'experiment.prepare': preparedText,
  'experiment.import': preparedText,
  'experiment.run': standing,
  'experiment.status': stateText,
  'experiment.watch': stateText,
  'experiment.report': (report) => experimentDocument(report).flatMap(blockLines).join('\n').trim(),
  'experiment.audit': (audit) => [stateText(audit), ...auditBlocks(audit).flatMap(blockLines)].join('\n'),
  'experiment.list': listText,
  'experiment.export': exportText,
  compare: standing,
  import: ({ yaml, file }) => plain(file ? `Wrote ${file}` : yaml.trimEnd()),
};
