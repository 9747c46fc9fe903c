import type { StepInput } from '@onceover/contract';
import { OnceoverError } from '@onceover/contract';

export interface Journey {
  before: StepInput[];
  journey: StepInput[];
}

/** Gives each secret a variable, so that the case holds `{env.NAME}` and never the value. */
export class Variables {
  readonly #names = new Map<string, string>();

  /** `secret` is the value, or its mask. */
  placeholder(secret: string, label: string): string {
    if (!this.#names.has(secret)) {
      const stem = `ONCEOVER_${label.toUpperCase().replace(/[^A-Z\d]+/g, '_')}`;
      this.#names.set(secret, unusedName(stem, [...this.#names.values()]));
    }
    return `{env.${this.#names.get(secret)}}`;
  }

  get values(): Record<string, string> {
    return Object.fromEntries([...this.#names].map(([secret, name]) => [name, secret]));
  }
}

export function unusedName(stem: string, taken: string[]): string {
  let name = stem;
  for (let count = 2; taken.includes(name); count++) name = `${stem}_${count}`;
  return name;
}

/** Where the journey starts and ends: after the last sign-in that another write follows, and with the last write. */
export function boundsOf(steps: { writes: boolean; signsIn: boolean }[]): [start: number, end: number] {
  const last = steps.findLastIndex(({ writes }) => writes);
  if (last < 0)
    throw new OnceoverError(
      'no_write',
      'No write was seen, so no case was made. Do something that the app saves, and try again.',
    );
  return [steps.slice(0, last).findLastIndex(({ signsIn }) => signsIn) + 1, last + 1];
}
