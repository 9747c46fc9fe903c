import { OnceoverError } from '@onceover/contract';

const PLACEHOLDER = /\{(env\.)?([A-Za-z_][\w-]*)\}/g;

/** The values behind `{port}`, `{intent}`, captured names and `{env.NAME}`. Other braces stay as typed. */
export class Placeholders {
  readonly #values = new Map<string, string>();
  /** The values that were taken from our environment. */
  readonly secrets = new Set<string>();

  set(name: string, value: string): this {
    this.#values.set(name, value);
    return this;
  }

  get(name: string): string | undefined {
    return this.#values.get(name);
  }

  #fromEnvironment(name: string): string {
    const value = Object.hasOwn(process.env, name) ? process.env[name] : undefined;
    if (value === undefined)
      throw new OnceoverError('missing_variable', `The case uses {env.${name}}, and ${name} is not set. Export it.`);
    this.secrets.add(value);
    return value;
  }

  fill(text: string, encode: (value: string, offset: number) => string = String): string {
    return text.replace(PLACEHOLDER, (typed, isVariable: string | undefined, name: string, offset: number) => {
      const value = isVariable ? this.#fromEnvironment(name) : this.#values.get(name);
      return value === undefined ? typed : encode(value, offset);
    });
  }

  /** A value at the start is an address. Anywhere else it is data, and cannot add a segment or a parameter. */
  fillUrl(location: string, origin: string): URL {
    const filled = this.fill(location, (value, offset) => (offset === 0 ? value : encodeURIComponent(value)));
    return new URL(filled.startsWith('/') ? origin + filled : filled, origin);
  }

  fillDeep<Value>(value: Value): Value {
    if (typeof value === 'string') return this.fill(value) as Value;
    if (Array.isArray(value)) return value.map((item: unknown) => this.fillDeep(item)) as Value;
    if (value === null || typeof value !== 'object') return value;
    return Object.fromEntries(Object.entries(value).map(([k, item]) => [this.fill(k), this.fillDeep(item)])) as Value;
  }
}
