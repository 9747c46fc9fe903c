import { cellOf, cellText, headerOf, jsonLeaves, parseJson, pathOf, plural, quotedCell } from '@onceover/contract';
import type {
  Cell,
  Exchange,
  Expectations,
  Pass,
  Row,
  RowsExpectation,
  SqlExpectation,
  Write,
} from '@onceover/contract';
import { sameItems } from './collections.js';
import { bodyFields, queryFields, writesIn } from './learn/payload.js';
import { attemptsAt, isAccepted, labelOf } from './learn/writes.js';
import type { Observation } from './observation.js';

const show = (cell: Cell | undefined): string => (cell === undefined ? 'nothing' : quotedCell(cell));

/** Strict: "5" is not 5. An integer too large for a case file is written there as text. */
export const equals = (cell: Cell | undefined, wanted: Cell | undefined): boolean =>
  show(cell) === show(wanted) || (typeof cell === 'object' && cell !== null && cellText(cell) === wanted);

const unmet = (message: string, rest: Partial<Observation> = {}): Observation[] => [
  { kind: 'expectation', message, ...rest },
];

const scopeOf = ({ table, where }: RowsExpectation): string => `\`${table}\`${where ? ` where ${where}` : ''}`;

function checkCount(expectation: RowsExpectation, rows: Row[], count: number | undefined): Observation[] {
  if (count === undefined || rows.length === count) return [];
  const found = { table: expectation.table, found: rows.slice(0, 10) };
  return unmet(`Expected ${plural(count, 'row')} in ${scopeOf(expectation)}, found ${rows.length}.`, found);
}

function checkFields(expectation: RowsExpectation, rows: Row[]): Observation[] {
  const { table, fields = {}, count } = expectation;
  return Object.entries(fields).flatMap(([column, wanted]) => {
    const row = rows.find((candidate) => !equals(cellOf(candidate, column), wanted));
    if (!row && (rows.length > 0 || count !== undefined)) return [];
    const message = `Expected \`${table}.${column}\` to be ${show(wanted)}, found ${show(cellOf(row, column))}.`;
    return unmet(message, { table, found: row ? [row] : [] });
  });
}

function onlyField(request: Exchange, name: string): Cell | undefined {
  const [match, repeat] = bodyFields(request).filter(([field]) => field === name);
  return repeat || match?.[1] === null || match?.[1] === '' ? undefined : match?.[1];
}

function checkBinding(expectation: RowsExpectation, rows: Row[], writes: Exchange[]): Observation[] {
  const bindings = Object.entries(expectation.from_request ?? {});
  if (bindings.length === 0) return [];
  const requests = writes.filter((write) => bindings.some(([, name]) => bodyFields(write).some(([n]) => n === name)));
  const absent = bindings.find(
    ([, name]) => !requests.length || requests.some((r) => onlyField(r, name) === undefined),
  );
  if (absent) return unmet(`Expected each request to carry one value for \`${absent[1]}\`, and one did not.`);

  // A form has only text, so it is compared with the spelling of what was stored.
  const spell = requests.some(({ body }) => parseJson(body) === undefined) ? (c?: Cell) => cellText(c ?? null) : show;
  const sent = [...new Set(requests.map((r) => bindings.map(([, name]) => spell(onlyField(r, name))).join(', ')))];
  const stored = rows.map((row) => bindings.map(([column]) => spell(cellOf(row, column))).join(', '));
  if (sameItems(sent, stored, String)) return [];
  const lists = `sent (${sent.slice(0, 5).join('), (')}), stored (${stored.slice(0, 5).join('), (')})`;
  return unmet(`Expected one row in ${scopeOf(expectation)} for each distinct request: ${lists}.`, {
    table: expectation.table,
    found: rows.slice(0, 10),
  });
}

function checkReplyId(expectation: RowsExpectation, rows: Row[], replies: Exchange[]): Observation[] {
  return Object.entries(expectation.from_reply ?? {}).flatMap(([column, path]) => {
    if (rows.length !== 1)
      return unmet(`Expected the reply to name the one row in ${scopeOf(expectation)}, which has ${rows.length}.`);
    const told = replies
      .map(({ reply }) => new Map(jsonLeaves(parseJson(reply?.body ?? ''))).get(path))
      .findLast((cell) => cell !== undefined);
    if (told !== undefined && equals(cellOf(rows[0], column), told)) return [];
    return unmet(`Expected the reply's \`${path}\` to be ${show(cellOf(rows[0], column))}, found ${show(told)}.`);
  });
}

export function checkQuery({ query, equals: wanted }: SqlExpectation, rows: Row[]): Observation[] {
  const cells = rows.flatMap((row) => Object.values(row));
  // Servers give sums and counts of their decimal types as text.
  const isSameNumber =
    typeof wanted === 'number' && typeof cells[0] === 'string' && cells[0] !== '' && Number(cells[0]) === wanted;
  if (cells.length === 1 && (equals(cells[0], wanted) || isSameNumber)) return [];
  const found = cells.length === 1 ? show(cells[0]) : plural(cells.length, 'value');
  return unmet(`Expected \`${query}\` to give ${show(wanted)}, found ${found}.`, { found: rows.slice(0, 10) });
}

function checkAttempts(expect: Expectations, write: Write, pass: Pass, readBack: Exchange | undefined): Observation[] {
  const attempts = attemptsAt(write, pass);
  const headers = expect.identity_headers.flatMap((name) => {
    const values = new Set(attempts.map((attempt) => headerOf(attempt.headers, name)));
    if (values.has(undefined))
      return unmet(`Expected each attempt at ${labelOf(write)} to carry ${name}, and one did not.`);
    return values.size > 1 ? unmet(`Expected ${name} to stay the same on the retry, and it changed.`) : [];
  });
  const last = readBack ?? attempts.findLast(({ fate }) => fate === 'answered');
  const later = last ? pass.exchanges.slice(pass.exchanges.indexOf(last)) : [];
  // Either the write's own status counts, or that of the page it redirects to.
  const statuses = [last, later.find(({ reply }) => Math.floor((reply?.status ?? 0) / 100) !== 3)].map(
    (e) => e?.reply?.status,
  );
  if (expect.status.length === 0 || expect.status.some((status) => statuses.includes(status))) return headers;
  return [
    ...headers,
    ...unmet(`Expected the client to end on ${expect.status.join(' or ')}, found ${statuses[0] ?? 'no reply'}.`),
  ];
}

function findReadBack(
  { path, field, parameter }: NonNullable<Expectations['read_back']>,
  pass: Pass,
  lost: Exchange,
): Exchange | undefined {
  const wanted = onlyField(lost, field);
  return pass.exchanges.slice(pass.exchanges.indexOf(lost)).findLast((exchange) => {
    const values = queryFields(exchange).filter(([name]) => name === parameter);
    const asksForIt = wanted !== undefined && values.length === 1 && values[0]![1] === cellText(wanted);
    return exchange.method === 'GET' && pathOf(exchange.url).endsWith(path) && asksForIt && isAccepted(exchange);
  });
}

/** The case's explicit `expect:` assertions, after a scenario. */
export function checkExpectations(expect: Expectations, write: Write, pass: Pass): Observation[] {
  const writes = writesIn(pass);
  const [first] = attemptsAt(write, pass);
  const mustReadBack = expect.read_back && first?.fate === 'lost' ? expect.read_back : undefined;
  const readBack = mustReadBack && findReadBack(mustReadBack, pass, first!);
  const replies = readBack ? [readBack] : writes.filter(({ fate }) => fate === 'answered');
  return [
    ...expect.rows.flatMap((expectation, index) => {
      const rows = pass.probes.rows[index] ?? [];
      return [
        ...checkCount(expectation, rows, expectation.count),
        ...checkFields(expectation, rows),
        ...checkBinding(expectation, rows, writes),
        ...checkReplyId(expectation, rows, replies),
      ];
    }),
    ...expect.sql.flatMap((sql, index) => checkQuery(sql, pass.probes.sql[index] ?? [])),
    ...checkAttempts(expect, write, pass, readBack),
    ...(mustReadBack && !readBack
      ? unmet(
          `Expected the client to read its record back from ${mustReadBack.path}?${mustReadBack.parameter}=…, and it did not.`,
        )
      : []),
  ];
}

/** The assertions on the state after two deliberate actions. */
export function checkControlExpectations({ rows }: Expectations, twice: Pass): Observation[] {
  const writes = writesIn(twice);
  return rows.flatMap(({ control_count: count, control_fields: fields, control_from_request, ...scope }, index) => {
    const expectation = { ...scope, count, fields, from_request: control_from_request };
    const found = twice.probes.rows[index] ?? [];
    return [
      ...checkCount(expectation, found, count),
      ...checkFields(expectation, found),
      ...checkBinding(expectation, found, writes),
    ];
  });
}

/** A counted scope that earlier passes had already filled. */
export function dirtyScope({ rows }: Expectations, clean: Pass, pass: Pass): string | undefined {
  const size = (from: Pass, index: number): number | undefined => from.baselineProbes.rows[index]?.length;
  const dirty = rows.find(({ count }, index) => count !== undefined && size(pass, index) !== size(clean, index));
  return dirty && scopeOf(dirty);
}
