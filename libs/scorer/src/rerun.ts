import type { ScenarioResult } from '@onceover/contract';

const quoted = (word: string): string => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** The shell command that plays one scenario and no other. */
export function rerunCommand(file: string, { fault, write, point }: ScenarioResult): string {
  const focus = fault === 'contention' ? [] : ['--write', `${write.number}`, ...(point ? ['--at', point] : [])];
  return ['onceover', 'run', file, '--faults', fault, ...focus].map(quoted).join(' ');
}
