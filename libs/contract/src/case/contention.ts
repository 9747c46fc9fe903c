import * as v from 'valibot';
import { SqlExpectationSchema } from './expect.js';
import { dictionary, keyed, mapping, oneOrMore, scalar, wholeNumber } from './fields.js';
import { RequestSchema } from './request.js';

const MAX_COMPETITORS = 64;
const status = wholeNumber(100, 599);

const invariant = keyed(
  { query: SqlExpectationSchema, status: mapping({ status, count: wholeNumber(0, MAX_COMPETITORS) }) },
  'invariant',
);
export type Invariant = v.InferOutput<typeof invariant>;

const requests = v.pipe(oneOrMore(RequestSchema), v.minLength(1, 'is empty. List a request.'));

/** Different intents that compete, as for the last unit of stock. */
export const ContentionSchema = v.pipe(
  mapping({
    requests,
    /** How many competitors send each of the requests. */
    times: v.optional(wholeNumber(1, MAX_COMPETITORS), 1),
    repetitions: v.optional(wholeNumber(1, 100), 1),
    statuses: v.optional(oneOrMore(status)),
    /** What each competing reply must hold for the trial to count. */
    reply_fields: v.optional(dictionary(scalar), {}),
    baseline: v.optional(oneOrMore(SqlExpectationSchema), []),
    invariants: v.pipe(oneOrMore(invariant), v.minLength(1, 'is empty. Say what must hold afterwards.')),
    control: v.optional(mapping({ requests, invariants: v.optional(oneOrMore(invariant), []) })),
  }),
  v.check(
    ({ requests: { length }, times }) => length * times >= 2 && length * times <= MAX_COMPETITORS,
    `needs from 2 to ${MAX_COMPETITORS} competitors. List more requests, or set times:.`,
  ),
);
export type Contention = v.InferOutput<typeof ContentionSchema>;
