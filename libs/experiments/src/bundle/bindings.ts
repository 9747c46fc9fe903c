import { placeholder, PROJECT } from './format.js';

/** The values that stay behind, each under a name. */
export class Bindings {
  readonly descriptions: Record<string, string> = { [PROJECT]: "the project's folder" };
  readonly #names = new Map<string, string>();

  take(value: string, hint: string, description: string): string {
    if (!this.#names.has(value)) {
      const stem =
        hint
          .toLowerCase()
          .replace(/[^a-z\d]+/g, '_')
          .replace(/^_|_$/g, '') || 'value';
      let name = stem;
      for (let count = 2; name in this.descriptions; count++) name = `${stem}_${count}`;
      this.descriptions[name] = description;
      this.#names.set(value, name);
    }
    return placeholder(this.#names.get(value)!);
  }
}
