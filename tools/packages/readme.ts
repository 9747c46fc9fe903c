import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Walkthrough {
  /** The `sh` blocks. */
  commands: string[];
  /** Blocks whose first line is a comment that starts with a file's name. */
  files: { name: string; text: string }[];
  /** Every other `js` block, with the `text` block that follows it. */
  examples: { name: string; text: string; output: string }[];
}

const readmeOf = (folder: string): string => readFileSync(join(folder, 'README.md'), 'utf8');

/** What a package's README tells its reader to do. Throws on a block that could not be checked. */
export function walkthroughOf(folder: string): Walkthrough {
  const blocks = [...readmeOf(folder).matchAll(/^```(\w*)\n(.*?)^```$/gms)];
  const found: Walkthrough = { commands: [], files: [], examples: [] };
  for (let block = blocks.shift(); block; block = blocks.shift()) {
    const [, language, text = ''] = block;
    const name = /^(?:\/\/|#) ([\w-]+\.\w+)\s/.exec(text)?.[1];
    if (name) found.files.push({ name, text });
    else if (language === 'sh') found.commands.push(text);
    else if (language === 'js' && blocks[0]?.[1] === 'text')
      found.examples.push({ name: `example-${found.examples.length + 1}.mjs`, text, output: blocks.shift()![2]! });
    else throw new Error(`In ${folder}, this is not a command, a named file, or js followed by its output:\n${text}`);
  }
  return found;
}

export function deadLinksIn(folder: string): string[] {
  const targets = [...readmeOf(folder).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target!);
  return targets.filter((target) => target.startsWith('../') || !existsSync(join(folder, target)));
}
