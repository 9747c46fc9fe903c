import { claimIn } from './claim.js';
import { partsOf, wordsOf, type Part } from './shell.js';
import type { AuditedExperiment, ToolEvent, ToolUse } from './types.js';

type Place = 'case' | 'store' | 'project' | 'elsewhere';
type Effects = Pick<ToolEvent, 'edits' | 'touches'>;

const ONCEOVER_TOOL = /(?:^|_)onceover_/;
const STORE_NAMES = /^\$\{?ONCEOVER_HOME\b|^(?:~|\$HOME)\/.*\/onceover(?:\/|$)/;

/** A relative path is taken to be in the project, since the agent's folder at that moment is not recorded. */
function placeOf(path: string, { caseFile, home, project }: AuditedExperiment): Place {
  const isIn = (folder: string): boolean => `${path}/`.startsWith(`${folder}/`);
  if (isIn(home) || STORE_NAMES.test(path)) return 'store';
  if (!path.startsWith('/')) return caseFile?.endsWith(`/${path.replace(/^(?:\.\.?\/)+/, '')}`) ? 'case' : 'project';
  if (path === caseFile) return 'case';
  return isIn(project) ? 'project' : 'elsewhere';
}

function placesWritten({ text, isOnceover, writes, onlyReads, targets }: Part, experiment: AuditedExperiment): Place[] {
  const redirected = targets.map((path) => placeOf(path, experiment));
  if (isOnceover) return redirected;
  const operands = wordsOf(text)
    .slice(1)
    .filter((word) => !word.startsWith('-'));
  const named = operands.map((word) => placeOf(word, experiment));
  // Any program but a plain reader may change the store, as sqlite3 does.
  if (!writes) return !onlyReads && named.includes('store') ? [...redirected, 'store'] : redirected;
  if (text.startsWith('cp ')) return [...redirected, ...named.slice(-1)];
  // The other words of a command that rewrites the case are its script, not files.
  return [...redirected, ...(named.includes('case') ? named.filter((place) => place !== 'project') : named)];
}

function effectsOf(places: Place[], edits: Effects['edits'], isFrozen: boolean): Effects {
  const touchesCase = isFrozen && places.includes('case');
  return {
    edits: places.includes('project') ? edits : undefined,
    touches: places.includes('store') ? 'store' : touchesCase ? 'case' : undefined,
  };
}

/** What one tool call means for an experiment. Undefined for one that is no edit, command or Onceover call. */
export function toolEventOf(use: ToolUse, experiment: AuditedExperiment): ToolEvent | undefined {
  const { session, row, label, status, startedAt, endedAt, written, command } = use;
  const event = { session, row, label, status, startedAt, endedAt };
  // Writing the case is how an experiment begins.
  const isFrozen = startedAt >= experiment.preparedAt;
  if (written) {
    const places = written.length > 0 ? written.map((path) => placeOf(path, experiment)) : ['project' as const];
    const edits = status === 'ok' && written.length > 0 ? 'surely' : 'maybe';
    return { ...event, kind: 'edit', ...(status !== 'failed' && effectsOf(places, edits, isFrozen)) };
  }
  if (ONCEOVER_TOOL.test(use.tool)) return { ...event, kind: 'onceover', claim: claimIn(use, experiment.id, true) };
  if (command === undefined) return undefined;
  const parts = partsOf(command);
  const isOnceover = parts.some((part) => part.isOnceover);
  return {
    ...event,
    kind: isOnceover ? 'onceover' : 'command',
    ...effectsOf(
      parts.flatMap((part) => placesWritten(part, experiment)),
      'maybe',
      isFrozen,
    ),
    claim: claimIn({ ...use, input: command }, experiment.id, isOnceover),
  };
}
