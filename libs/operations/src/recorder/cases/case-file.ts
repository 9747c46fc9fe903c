import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { OnceoverError, parseCase, readCaseFile, type CaseInput } from '@onceover/contract';
import { parseDocument, Document, isMap, visit } from 'yaml';
import { writeOutput } from '../../formats/write-output.js';
import type { Journey } from './journey.js';

/** A case that is being made: a new one, or one whose app, state and comments are kept. */
export class CaseFile {
  private constructor(
    readonly path: string,
    readonly document: Document,
  ) {}

  static async open(path: string, mayReplace: boolean): Promise<CaseFile> {
    if (!existsSync(dirname(path)))
      throw new OnceoverError('bad_input', `The folder ${dirname(path)} does not exist. Make it first.`);
    if (!existsSync(path)) return new CaseFile(path, new Document({}));
    const document = parseDocument((await readCaseFile(path)).text.replace(/\r\n?/g, '\n'), { merge: true });
    if (document.errors.length > 0 || !isMap(document.contents) || !document.has('app'))
      throw new OnceoverError('bad_input', `${path} is not a case, so it was left alone. Name another file.`);
    const file = new CaseFile(path, document);
    if (mayReplace || (!file.input.journey?.length && !file.input.before?.length)) return file;
    throw new OnceoverError('exists', `${path} already has steps. Name another file, or replace them with --force.`);
  }

  get input(): Partial<CaseInput> {
    return this.document.toJS() as Partial<CaseInput>;
  }

  get folder(): string {
    return dirname(this.path);
  }

  set(key: keyof CaseInput, value: unknown): void {
    this.document.set(key, this.document.createNode(value, { aliasDuplicateObjects: false }));
  }

  async save({ before, journey }: Journey): Promise<void> {
    if (before.length > 0) this.set('before', before);
    else this.document.delete('before');
    this.set('journey', journey);
    visit(this.document, {
      Pair: (_, { key, value }) =>
        void (/^(?:fill|select|press|upload)$/.test(String(key)) && isMap(value) && (value.flow = true)),
    });
    parseCase(this.input, { folder: this.folder });
    const text = this.path.endsWith('.json')
      ? `${JSON.stringify(this.input, null, 2)}\n`
      : this.document.toString({ lineWidth: 0 });
    await writeOutput(this.path, text);
  }
}
