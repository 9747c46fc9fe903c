import * as v from 'valibot';
import { LeaseError } from './lease-error.js';

const storable = (limit: number): v.GenericSchema<string> =>
  v.pipe(
    v.string('expected text.'),
    v.check((text) => text.length <= limit || [...text].length <= limit, `is over ${limit} characters. Shorten it.`),
    v.check((text) => !text.includes('\0') && !/\p{Cs}/u.test(text), 'holds a NUL or half a surrogate pair.'),
  );

const filled = (limit: number): v.GenericSchema<string> => v.pipe(storable(limit), v.regex(/\S/, 'is blank.'));

function whole(least: number, most: number): v.GenericSchema<number> {
  const problem = `expected a whole number from ${least} to ${most}.`;
  return v.pipe(v.number(problem), v.integer(problem), v.minValue(least, problem), v.maxValue(most, problem));
}

const fields = <Entries extends v.ObjectEntries>(entries: Entries): v.StrictObjectSchema<Entries, typeof misfit> =>
  v.strictObject(entries, misfit);
const misfit = ({ expected }: v.StrictObjectIssue): string => (expected === 'never' ? 'is unknown.' : 'is missing.');

export const Name = filled(200);
export const Label = filled(100);
export const Position = whole(0, Number.MAX_SAFE_INTEGER);
export const GroupSize = v.optional(whole(1, 10_000), 1000);
export const Ttl = v.optional(whole(50, 60_000), 3000);
export const Timeout = v.optional(Position);
const Text = filled(8000);

export const ReportInput = v.pipe(
  fields({
    id: Name,
    source: Name,
    task: Name,
    conversation: v.optional(storable(200), ''),
    kind: v.optional(v.picklist(['update', 'question'], 'expected update or question.'), 'update'),
    text: Text,
    options: v.optional(v.pipe(v.array(Name), v.maxLength(20, 'has over 20 items.')), []),
  }),
  v.check(({ kind, options }) => kind === 'question' || options.length === 0, 'only a question can have options.'),
);
export type ReportInput = v.InferInput<typeof ReportInput>;

/** `source` is needed only where several sources have used the id. */
export const QuestionRef = fields({ question: Name, source: v.optional(Name) });
export type QuestionRef = v.InferInput<typeof QuestionRef>;

export const AnswerInput = fields({
  ...QuestionRef.entries,
  text: Text,
  operator: Name,
  id: v.optional(Name),
  /** Accepts a text that is none of the question's options. */
  other: v.optional(v.boolean(), false),
  /** Replaces an earlier answer, which stays in the history. */
  correct: v.optional(v.boolean(), false),
});
export type AnswerInput = v.InferInput<typeof AnswerInput>;

export const WithdrawalInput = fields({ question: Name, source: Name, reason: v.optional(storable(8000), '') });
export type WithdrawalInput = v.InferInput<typeof WithdrawalInput>;

export const ContextInput = fields({ task: v.optional(Name), limit: v.optional(whole(1, 1000), 20) });
export type ContextInput = v.InferInput<typeof ContextInput>;

export const PageInput = fields({ after: v.optional(Position, 0), limit: v.optional(whole(1, 1000), 200) });
export type PageInput = v.InferInput<typeof PageInput>;

export function accept<Schema extends v.GenericSchema>(
  name: string,
  schema: Schema,
  input: unknown,
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, input);
  if (parsed.success) return parsed.output;
  const problems = parsed.issues.map((issue) => `${v.getDotPath(issue) ?? name}: ${issue.message}`);
  throw new LeaseError('bad_input', problems.join('\n'));
}
