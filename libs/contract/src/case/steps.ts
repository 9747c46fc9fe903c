import * as v from 'valibot';
import * as field from './fields.js';
import { CaptureSchema, RequestSchema } from './request.js';

const { filledText, text, mapping, keyed, list, duration } = field;
const selector = filledText;
const count = field.wholeNumber(0, 1_000_000);

const countCondition = v.pipe(
  mapping({ selector, text: v.optional(text), min: v.optional(count), max: v.optional(count) }),
  v.check(({ min = 0, max = Infinity }) => min <= max, 'has a min above its max. Swap them.'),
);
const valueCondition = mapping({ selector, equals: text });
const condition = keyed(
  {
    see: mapping({ see: filledText }),
    wait_for: mapping({ wait_for: selector }),
    wait_for_count: mapping({ wait_for_count: countCondition }),
    wait_for_value: mapping({ wait_for_value: valueCondition }),
    wait_for_url: mapping({ wait_for_url: filledText }),
  },
  'condition',
);
/** Something that is true or false of the page at any moment. */
export type Condition = v.InferOutput<typeof condition>;

const operands = {
  goto: field.location,
  reload: v.nullable(v.literal(true, 'takes no value. Write "reload: true".')),
  click: selector,
  check: selector,
  uncheck: selector,
  fill: mapping({ selector, value: text }),
  select: mapping({ selector, value: text }),
  upload: mapping({ selector, file: filledText }),
  press: mapping({ selector, key: filledText }),
  request: RequestSchema,
  see: filledText,
  wait_for: selector,
  wait_for_count: countCondition,
  wait_for_value: valueCondition,
  wait_for_url: filledText,
  wait_for_any: v.pipe(list(condition), v.minLength(1, 'is empty. List at least one condition.')),
  wait_for_load: field.choice(['load', 'domcontentloaded', 'networkidle']),
  pause: duration,
  read: mapping({ selector, as: filledText }),
  screenshot: filledText,
};
type Operands = typeof operands;
export type StepKind = keyof Operands;

interface Modifiers {
  timeout?: number;
  /** What the user does when this step's write fails. */
  retry?: Step[];
  dialog?: 'accept' | 'dismiss';
}
export type StepOf<Kind extends StepKind> = { [K in Kind]: { kind: K; operand: v.InferOutput<Operands[K]> } }[Kind] &
  Modifiers;
export type Step = StepOf<StepKind>;

export type StepInput = { [K in StepKind]: Record<K, v.InferInput<Operands[K]>> }[StepKind] & {
  timeout?: string;
  retry?: StepInput[];
  dialog?: 'accept' | 'dismiss';
  capture?: Record<string, v.InferInput<typeof CaptureSchema>>;
};

function stepSchema(extra: v.ObjectEntries): v.GenericSchema<StepInput, Step> {
  const modifiers = {
    timeout: v.optional(duration),
    dialog: v.optional(field.choice(['accept', 'dismiss'])),
    ...extra,
  };
  // `capture` reads as well beside `request` as inside it.
  const capturing = { capture: v.optional(field.dictionary(CaptureSchema)) };
  const variants = Object.entries(operands).map(([kind, operand]) => [
    kind,
    v.pipe(
      mapping<v.ObjectEntries>({ [kind]: operand, ...modifiers, ...(kind === 'request' && capturing) }),
      v.transform(({ [kind]: value, capture, ...rest }) => ({
        kind,
        operand: capture ? { ...(value as object), capture } : value,
        ...rest,
      })),
    ),
  ]);
  return keyed(Object.fromEntries(variants), 'step') as v.GenericSchema<StepInput, Step>;
}

export const StepSchema = stepSchema({});
export const JourneyStepSchema = stepSchema({ retry: v.optional(list(StepSchema)) });

const INPUTS: readonly StepKind[] = ['fill', 'select', 'upload', 'check', 'uncheck'];
const ACTIONS: readonly StepKind[] = [...INPUTS, 'goto', 'reload', 'click', 'press', 'request'];

/** A step that does something, as opposed to one that waits or looks. */
export const isAction = (step: Step): boolean => ACTIONS.includes(step.kind);
export const isInput = (step: Step): boolean => INPUTS.includes(step.kind);

/** A step in a few words. Typed values are left out, as they may be passwords. */
export function describeStep(step: Step): string {
  if (step.kind === 'request') return `request ${step.operand.method} ${step.operand.path}`;
  if (typeof step.operand === 'string') return `${step.kind} "${step.operand}"`;
  return field.isMapping(step.operand) && 'selector' in step.operand
    ? `${step.kind} "${step.operand.selector}"`
    : step.kind;
}
