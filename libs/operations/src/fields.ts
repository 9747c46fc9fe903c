import { FAULT_CHOICES, suggest } from '@onceover/contract';
import * as v from 'valibot';

/** Input fields that several operations share. */

export const EVERYONE = ['person', 'model', 'page'] as const;

export const text = (description: string): v.GenericSchema<string> =>
  v.pipe(v.string(), v.nonEmpty('is empty.'), v.description(description));

export const flag = (description: string): v.GenericSchema<boolean | undefined, boolean> =>
  v.optional(v.pipe(v.boolean(), v.description(description)), false);

export function ordinal(description: string): v.GenericSchema<number> {
  const problem = 'expected a whole number from 1.';
  return v.pipe(v.number(problem), v.integer(problem), v.minValue(1, problem), v.description(description));
}

export const count = (description: string, usual: number): v.GenericSchema<number | undefined, number> =>
  v.optional(ordinal(description), usual);

export const whole = (description: string, least: number, most: number): v.GenericSchema<number> => {
  const problem = `expected a whole number from ${least} to ${most}.`;
  return v.pipe(
    v.number(problem),
    v.integer(problem),
    v.minValue(least, problem),
    v.maxValue(most, problem),
    v.description(description),
  );
};

export const words = (description: string): v.GenericSchema<string[]> =>
  v.pipe(v.array(v.string()), v.description(description));

/** A list whose items may hold commas, so a command line takes each on its own. */
export const repeatable = (description: string): v.GenericSchema<string[]> =>
  v.pipe(words(description), v.metadata({ unsplit: true }));

export const port = (description: string): v.GenericSchema<number | undefined> =>
  v.optional(whole(description, 0, 65_535));

export const casePaths = v.pipe(
  v.array(v.string()),
  v.minLength(1, 'name a case file, or a folder of them.'),
  v.description('case files, or folders to search for them'),
);

export const givenCase = v.pipe(
  v.union(
    [v.pipe(v.string(), v.nonEmpty('is empty.')), v.looseObject({})],
    "expected a file's path, or a case as an object.",
  ),
  v.description('the case file, or the case itself as a JSON object'),
);
export type GivenCase = v.InferOutput<typeof givenCase>;

export const faults = v.optional(
  v.pipe(
    v.array(
      v.picklist(
        FAULT_CHOICES,
        ({ input }) => `"${String(input)}" is not a fault. ${suggest(String(input), FAULT_CHOICES)}`,
      ),
    ),
    v.minLength(1, 'name at least one fault.'),
    v.description(`only these faults: ${FAULT_CHOICES.join(', ')}`),
  ),
);

export const junit = v.optional(text('also write a JUnit XML report to this file'));

export const documents = {
  html: v.optional(text('also write one self-contained HTML page to this file')),
  markdown: v.optional(text('also write a Markdown summary to this file')),
};
