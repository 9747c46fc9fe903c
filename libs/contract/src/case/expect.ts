import * as v from 'valibot';
import { dictionary, filledText, mapping, oneOrMore, scalar, wholeNumber } from './fields.js';

const count = wholeNumber(0, 1_000_000_000);

const rows = mapping({
  store: v.optional(filledText),
  table: filledText,
  where: v.optional(filledText),
  count: v.optional(count),
  /** How many rows there are after the journey was done twice on purpose. */
  control_count: v.optional(count),
  fields: v.optional(dictionary(scalar)),
  /** Column to request field: rows and distinct requests must pair one to one. */
  from_request: v.optional(dictionary(filledText)),
  /** The same two checks, on the rows and the requests of the control. */
  control_fields: v.optional(dictionary(scalar)),
  control_from_request: v.optional(dictionary(filledText)),
  /** Column to a dotted path in the last reply, which must name the one row. */
  from_reply: v.optional(dictionary(filledText)),
});
export type RowsExpectation = v.InferOutput<typeof rows>;

export const SqlExpectationSchema = mapping({ store: v.optional(filledText), query: filledText, equals: scalar });
export type SqlExpectation = v.InferOutput<typeof SqlExpectationSchema>;

export const ExpectSchema = mapping({
  rows: v.optional(oneOrMore(rows), []),
  sql: v.optional(oneOrMore(SqlExpectationSchema), []),
  identity_headers: v.optional(oneOrMore(filledText), []),
  status: v.optional(oneOrMore(wholeNumber(100, 599)), []),
  /** The client recovers by asking for its record, with a field of the lost request as a query parameter. */
  read_back: v.optional(mapping({ path: filledText, field: filledText, parameter: filledText })),
});
export type Expectations = v.InferOutput<typeof ExpectSchema>;
