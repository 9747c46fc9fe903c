import * as v from 'valibot';
import {
  choice,
  dictionary,
  filledText,
  isMapping,
  keyed,
  location,
  mapping,
  oneOf,
  expected,
  text,
  wholeNumber,
} from './fields.js';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] as const;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

const method = v.pipe(v.string(expected('a method such as POST')), v.toUpperCase(), choice(METHODS));

const headers = v.pipe(
  dictionary(text),
  v.check(
    (all) => Object.entries(all).every(([name, value]) => HEADER_NAME.test(name) && !/[\r\n\0]/.test(value)),
    'has a space or colon in a name, or a line break in a value. Remove it.',
  ),
);

const compiles = (pattern: string): boolean => {
  try {
    return Boolean(new RegExp(pattern));
  } catch {
    return false;
  }
};

const jsonPath = v.pipe(
  filledText,
  v.transform((json) => ({ json })),
);
const source = keyed(
  {
    json: mapping({ json: filledText }),
    header: mapping({ header: filledText }),
    cookie: mapping({ cookie: filledText }),
    input: mapping({ input: filledText }),
    pattern: mapping({ pattern: v.pipe(filledText, v.check(compiles, 'is not a valid regular expression. Mend it.')) }),
  },
  'source',
);

/** Where a value for later steps comes from. Plain text is a dotted path into a JSON reply. */
export const CaptureSchema = oneOf(
  [jsonPath, source],
  (input) => (typeof input === 'string' ? jsonPath : source),
  expected('a JSON path'),
);
export type Capture = v.InferOutput<typeof CaptureSchema>;

const filePart = mapping({ file: filledText });
const part = oneOf([text, filePart], (input) => (isMapping(input) ? filePart : text), expected('text or a file'));

export const RequestSchema = v.pipe(
  mapping({
    method: v.optional(method),
    path: location,
    headers: v.optional(headers, {}),
    json: v.optional(v.unknown()),
    form: v.optional(dictionary(text)),
    multipart: v.optional(dictionary(part)),
    body: v.optional(text),
    /** The status that counts as success, where that is not one below 400. */
    status: v.optional(wholeNumber(100, 599)),
    capture: v.optional(dictionary(CaptureSchema)),
  }),
  v.check(
    ({ json, form, multipart, body }) =>
      [json, form, multipart, body].filter((given) => given !== undefined).length <= 1,
    'has more than one of json, form, multipart and body. Keep one.',
  ),
  v.transform((request) => {
    const hasBody = (request.json ?? request.form ?? request.multipart ?? request.body) !== undefined;
    return { ...request, method: request.method ?? (hasBody ? 'POST' : 'GET') };
  }),
);
export type RequestSpec = v.InferOutput<typeof RequestSchema>;
