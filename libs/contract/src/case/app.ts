import { split } from 'shlex';
import * as v from 'valibot';
import * as field from './fields.js';
import { RequestSchema } from './request.js';

const { filledText, mapping, oneOf, expected } = field;

const needsShell = (argv: string[]): boolean =>
  /^\w+=/.test(argv[0] ?? '') || argv.some((word) => /^(&&?|\|\|?|;|\d?>>?(&\d)?|<)$/.test(word));

const word = v.pipe(
  field.text,
  v.check(
    (typed) => !typed.includes('\0'),
    'has a NUL character, which no program can be given. Write \\\\ for a backslash.',
  ),
);
const words = v.pipe(field.list(word), v.minLength(1, 'is empty. Name the program and its arguments.'));
const line = v.pipe(
  filledText,
  v.rawTransform(({ dataset, addIssue, NEVER }) => {
    try {
      // There is no shell to expand $PORT, and it can mean only one thing.
      return split(dataset.value.replace(/\$PORT\b|\$\{PORT\}/g, '{port}'));
    } catch {
      addIssue({ message: 'has a quote that is never closed. Close it, or write the command as a list.' });
      return NEVER;
    }
  }),
  v.check(
    (argv) => !needsShell(argv),
    'uses shell syntax, and no shell is involved. Move variables to app.env and earlier commands to app.setup, or write [sh, -c, "…"].',
  ),
);
const command = oneOf([line, words], (input) => (Array.isArray(input) ? words : line), expected('a command'));

const resetPath = v.pipe(
  field.location,
  v.transform((path) => v.parse(RequestSchema, { method: 'POST', path })),
);
const resetCommand = mapping({ run: command });
const reset = oneOf(
  [resetPath, resetCommand, RequestSchema],
  (input) => (!field.isMapping(input) ? resetPath : 'run' in input ? resetCommand : RequestSchema),
  expected('a path, a request or "run: command"'),
);

const url = v.pipe(
  filledText,
  v.check(
    (typed) => /^http:\/\//i.test(typed) && URL.canParse(typed),
    'expected a plain HTTP address such as http://127.0.0.1:3000. Faults cannot be placed inside HTTPS.',
  ),
);

const setupLine = v.pipe(
  line,
  v.transform((argv) => [argv]),
);
const setupList = field.list(command);

export const AppSchema = v.pipe(
  mapping({
    start: v.optional(command),
    url: v.optional(url),
    setup: v.optional(
      oneOf([setupLine, setupList], (input) => (Array.isArray(input) ? setupList : setupLine), expected('commands')),
      [],
    ),
    workers: v.optional(setupList, []),
    reset: v.optional(reset),
    env: v.optional(field.dictionary(word), {}),
    cwd: v.optional(filledText, '.'),
    port: v.optional(field.wholeNumber(1, 65_535)),
    ready: v.optional(field.location, '/'),
    ready_timeout: v.optional(field.duration, '15s'),
  }),
  v.check(
    (app) => Boolean(app.start ?? app.url),
    'needs start: (a command) or url: (an app that is running). Add one.',
  ),
  v.check((app) => !(app.start && app.url), 'has both start: and url:. Keep one.'),
  v.check(
    (app) => !(app.url && app.setup.length > 0),
    'has setup:, which only runs for an app that Onceover starts. Use reset: with url:.',
  ),
);
export type AppSpec = v.InferOutput<typeof AppSchema>;
