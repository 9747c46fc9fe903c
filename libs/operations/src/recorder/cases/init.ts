import { isMasked } from '@onceover/recorder/recording';
import { withHistory } from '../../home.js';
import type { Context } from '../../operation.js';
import { runFile } from '../../runs/run-file.js';
import type { Initialised, InitInput } from './declarations.js';
import { recordCase } from './record.js';

const QUESTIONS = {
  start: 'Which command starts the app? It must listen on $PORT or {port}. {data} is a fresh folder for its data.',
  setup: 'Which command makes fresh data, if one is needed? It runs now, and again for each scenario.',
  run: "The app's database is outside {data}, so a run writes to the real one. Run now? [y/N]",
};

export async function handle({ run, ...given }: InitInput, context: Context): Promise<Initialised> {
  const ask = async (question: string): Promise<string | undefined> => (await context.ask?.(question)) || undefined;
  const start = given.start ?? (given.url ? undefined : await ask(QUESTIONS.start));
  const setup = given.setup ?? (start && !given.start ? await ask(QUESTIONS.setup) : undefined);
  const { made, typed } = await recordCase({ ...given, start, setup, traces: false }, context);
  if (made.todo || context.signal.aborted || made.variables.some((name) => isMasked(typed[name]))) return made;
  if (!run && !made.isolated && !/^y(?:es)?$/i.test((await ask(QUESTIONS.run)) ?? '')) return made;

  Object.assign(process.env, typed);
  try {
    return { ...made, result: await withHistory((history) => runFile(made.file, { context, history })) };
  } catch (error) {
    if (context.signal.aborted) return made;
    throw error;
  } finally {
    for (const name of Object.keys(typed)) delete process.env[name];
  }
}
