import { isSecretName } from '../secret-names.js';
import type { Scope } from './scope.js';

/** Masks the columns whose heading is a secret name. */
export function redactCsv(text: string, { masker }: Scope): string {
  const delimiter = /^[^\n]*?([,;\t])/.exec(text)?.[1] ?? ',';
  const cells = new RegExp(`(?:"((?:[^"]|""){0,10000})"|([^${delimiter}\\r\\n]*))(${delimiter}|\\r?\\n|$)?`, 'g');
  const isSecret: boolean[] = [];
  let isHeading = true;
  let column = 0;
  return text.replace(cells, (cell, quoted: string | undefined, bare: string, end = '') => {
    const value = quoted?.replaceAll('""', '"') ?? bare;
    if (isHeading) isSecret[column] = isSecretName(value);
    const masked = !isHeading && isSecret[column] ? masker.secret(value) : value;
    if (end.endsWith('\n')) [isHeading, column] = [false, 0];
    else if (end) column++;
    return masked === value ? cell : masked + end;
  });
}
