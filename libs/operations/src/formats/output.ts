import { resolve } from 'node:path';
import { OnceoverError } from '@onceover/contract';
import type { Context } from '../operation.js';
import type { Block } from './document.js';
import type { Subject } from './html.js';
import { toMarkdown } from './markdown.js';
import { writeOutput } from './write-output.js';

/** An operation that needs no approval must not let a model or a page overwrite a file of its choosing. */
export function outputPath(typed: string, { caller, cwd }: Context): string {
  if (caller === 'person') return resolve(cwd, typed);
  throw new OnceoverError('forbidden', `A ${caller} may not choose a file to write. Leave that field out.`);
}

export interface DocumentFiles {
  html?: string;
  markdown?: string;
}

export async function writeDocuments(
  { html, markdown }: DocumentFiles,
  subject: Subject,
  blocks: Block[],
  context: Context,
): Promise<void> {
  if (html) await writeOutput(outputPath(html, context), await (await import('./html.js')).toHtml(subject, context));
  if (markdown) await writeOutput(outputPath(markdown, context), toMarkdown(blocks));
}
