import type { CaseInput } from '../case/schema.js';
import type { TheirAssertion, TheirContention } from './schema.js';

const toInvariant = (assertion: TheirAssertion): object =>
  assertion.source === 'sqlite'
    ? { query: assertion.query, equals: assertion.equals }
    : { status: assertion.status, count: assertion.equals };

export function fromContention({ id, app, state, fault, control, ...theirs }: TheirContention): CaseInput {
  return {
    name: id,
    app: { url: app.base_url, reset: { method: 'POST', path: app.reset_url, json: {} } },
    state: [{ sqlite: state.db }],
    contention: {
      requests: fault.requests,
      repetitions: 1,
      statuses: theirs.allowed_statuses,
      reply_fields: fault.required_response_fields,
      baseline: theirs.baseline.map(toInvariant),
      invariants: theirs.invariants.map(toInvariant),
      control: { requests: control.requests, invariants: control.invariants.map(toInvariant) },
    },
    timeout: `${theirs.timeout_seconds}s`,
  } as unknown as CaseInput;
}
