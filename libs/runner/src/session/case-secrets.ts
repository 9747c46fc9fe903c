import { allSteps, type Case, type Expectations } from '@onceover/contract';
import { createRedactor, isSecretName, type Redactor } from '@onceover/redact';

/** A redactor that knows the secrets which the case itself holds. */
export function redactorFor(testCase: Case, key: Uint8Array): Redactor {
  const typed = allSteps(testCase).flatMap((step) =>
    step.kind === 'fill' && step.operand.selector.split(/[^\w-]+/).some(isSecretName) ? [step.operand.value] : [],
  );
  const { env, start = [], setup, workers } = testCase.app;
  const variables = Object.entries(env).flatMap(([name, value]) => (isSecretName(name) ? [value] : []));
  const flags = [start, ...setup, ...workers].flatMap((argv) =>
    argv.filter((_, index) => /^--?[\w-]+$/.test(argv[index - 1] ?? '') && isSecretName(argv[index - 1]!)),
  );
  const redactor = createRedactor({ key, secrets: [...typed, ...variables, ...flags], keep: /^\{intent\}$/ });
  // Reading the case's requests teaches it their passwords, before any is sent.
  redactor.body(JSON.stringify(allSteps(testCase).filter(({ kind }) => kind === 'request')));
  return redactor;
}

/** Stored rows are masked, so the values that they are expected to hold must be too. */
export function maskedExpectations(expect: Expectations, redactor: Redactor): Expectations {
  const masked = <Value>(name: string, value: Value): Value | string =>
    typeof value === 'string' ? redactor.field(name, value) : value;
  const maskedFields = <Value>(fields?: Record<string, Value>): Record<string, Value | string> | undefined =>
    fields && Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, masked(name, value)]));
  return {
    ...expect,
    rows: expect.rows.map((rows) => ({
      ...rows,
      where: masked('where', rows.where),
      fields: maskedFields(rows.fields),
      control_fields: maskedFields(rows.control_fields),
    })),
    sql: expect.sql.map((sql) => ({ ...sql, query: masked('query', sql.query), equals: masked('equals', sql.equals) })),
  };
}
