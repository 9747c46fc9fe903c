import diff from 'microdiff';
import type { StoredBody } from '../store/trace.js';
import { withoutMaskIds } from './unmask.js';

export interface Difference {
  field: string;
  /** JSON text. Absent where the field is. */
  before?: string;
  after?: string;
}

const MOST_DIFFERENCES = 50;
const LONGEST_VALUE = 200;
/** Marks a long integer that is carried as text, since a double would round it. */
const DIGITS = '\ue000';

function parse({ text }: StoredBody): unknown {
  const comparable = withoutMaskIds(text);
  // A string need not end, or one that was cut would be searched again from each quote in it.
  const quoted = comparable.replace(/"(?:[^"\\]|\\.)*"?|(?<![\d.eE+-])(-?\d{16,})(?![\d.eE])/g, (token, digits) =>
    digits ? `"${DIGITS}${digits}"` : token,
  );
  try {
    return JSON.parse(quoted);
  } catch {
    return comparable;
  }
}

const show = (value: unknown): string | undefined =>
  JSON.stringify(value)
    ?.replace(new RegExp(`"${DIGITS}(-?\\d+)"`, 'g'), '$1')
    .slice(0, LONGEST_VALUE);

function differences(before: unknown, after: unknown): Difference[] {
  return diff([before], [after], { cyclesFix: false })
    .slice(0, MOST_DIFFERENCES)
    .map((change) => ({
      field: change.path
        .slice(1)
        .reduce<string>((at, step) => at + (typeof step === 'number' ? `[${step}]` : `.${step}`), '$'),
      before: 'oldValue' in change ? show(change.oldValue) : undefined,
      after: 'value' in change ? show(change.value) : undefined,
    }));
}

/** JSON is compared field by field, and anything else as a whole. Two masks count as equal. */
export function diffBodies(before: StoredBody, after: StoredBody): Difference[] {
  try {
    return differences(parse(before), parse(after));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    // It is nested too deeply to walk.
    return differences(withoutMaskIds(before.text), withoutMaskIds(after.text));
  }
}
