export const FINDING_KINDS = [
  'server_error_5xx',
  'type_mismatch',
  'missing_required_field',
  'unexpected_body',
  'route_gone',
  'format_changed',
  'latency_regression',
  'undocumented_route',
  'undocumented_status',
  'schema_violation',
  'new_field',
  'new_enum_value',
  'became_null',
  'became_fractional',
  'new_status',
  'request_changed',
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export interface Finding {
  kind: FindingKind;
  /** `$.items[].price`, `$status`, `$body` or `$latency_ms`. */
  field: string;
  expected: string;
  actual: string;
  /** A `note` is a change that healthy traffic also shows. It is learned, and is not drift. */
  severity: 'critical' | 'high' | 'medium' | 'note';
  message: string;
}

export function finding(
  kind: FindingKind,
  severity: Finding['severity'],
  field: string,
  expected: string,
  actual: string,
): Finding {
  return { kind, field, expected, actual, severity, message: `${field}: expected ${expected}, got ${actual}` };
}

export const isDrift = ({ severity }: Pick<Finding, 'severity'>): boolean => severity !== 'note';

export const serverError = (status: number): Finding =>
  finding('server_error_5xx', 'critical', '$status', 'a status below 500', String(status));
