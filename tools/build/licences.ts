import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

function noticeOf(folder: string): string {
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Record<string, string>;
  const texts = readdirSync(folder)
    .filter((name) => /^(?:licen[cs]e|notice)/i.test(name))
    .map((name) => readFileSync(join(folder, name), 'utf8').trim());
  return [`## ${manifest.name} ${manifest.version} (${manifest.license})`, ...texts].join('\n\n');
}

/** The licence of each package that a bundle's input files come from. Those licences ask to travel with the code. */
export function licencesOf(inputs: string[]): string {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  return `# Bundled packages\n\n${[...folders].map(noticeOf).sort().join('\n\n')}\n`;
}
