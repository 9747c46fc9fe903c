import { randomUUID } from 'node:crypto';
import { relative, resolve } from 'node:path';
import { digest, mapStrings, OnceoverError, parseCase, type CaseSource } from '@onceover/contract';
import { isWithin, projectFolder, realPath } from './paths.js';
import { git, repositoryOf } from './source/git.js';

export const EXPERIMENT_FORMAT = 1;
const MAX_INTENT = 2000;

export interface Proposal {
  source: CaseSource;
  project: string;
  /** What the repair is meant to achieve, in a sentence. */
  intent: string;
  /** The file that the case came from. */
  file?: string;
}

/** All that an experiment is. Its id is the start of its digest, so it cannot change and keep its name. */
export interface Frozen extends CaseSource {
  format: number;
  nonce: string;
  preparedAt: string;
  project: string;
  intent: string;
  /** Files of the project that are not its source: editing the case is no repair. */
  leftOut: string[];
  /** Where the case came from, so that an audit can see it edited. */
  caseFile?: string;
}

export const idOf = (frozen: unknown): string => digest(frozen).slice(0, 16);

function refuse(code: string, message: string): never {
  throw new OnceoverError(code, message);
}

function assertStartsFrom(project: string, { input, folder }: CaseSource): void {
  const { app, setup_required: instructions } = parseCase(input, { folder });
  if (instructions) refuse('setup_required', `This case is a template. ${instructions}`);
  if (!app.start)
    refuse(
      'not_started',
      'An experiment must start the app itself, to know which source ran. Give the case app.start, or use "onceover compare" for two running apps.',
    );
  const cwd = realPath(resolve(folder, app.cwd));
  let isUsed = isWithin(project, cwd) || isWithin(cwd, project);
  mapStrings([app.start, app.setup, app.workers, app.env], (word) => {
    isUsed ||= word.includes(project) || isWithin(project, realPath(resolve(cwd, word.slice(0, 1000))));
    return word;
  });
  if (!isUsed)
    refuse(
      'outside_project',
      `The app starts in ${cwd} and names nothing in ${project}, so no edit there could repair it. Mend --project or app.cwd.`,
    );
}

export async function freeze({ source, intent, file, ...proposal }: Proposal, home: string): Promise<Frozen> {
  if (intent.trim() === '' || intent.length > MAX_INTENT)
    refuse('bad_input', `Say what the repair should achieve in the intent, in at most ${MAX_INTENT} characters.`);
  const project = projectFolder(proposal.project);
  await repositoryOf(project);
  if (isWithin(project, realPath(home)))
    refuse('home_in_project', `${home} is inside the project, where a repair could edit it. Move ONCEOVER_HOME.`);
  if (!(await git(project, ['ls-files', '--cached', '--others', '--exclude-standard'], { maxBytes: 1024 })))
    refuse('no_source', `Git sees no file in ${project}: it is empty or ignored. Name the folder of the source.`);
  assertStartsFrom(project, source);
  const leftOut = file && isWithin(project, realPath(file)) ? [relative(project, realPath(file))] : [];
  return {
    format: EXPERIMENT_FORMAT,
    nonce: randomUUID(),
    preparedAt: new Date().toISOString(),
    project,
    intent: intent.trim(),
    input: source.input,
    folder: realPath(source.folder),
    leftOut,
    ...(file && { caseFile: realPath(file) }),
  };
}
