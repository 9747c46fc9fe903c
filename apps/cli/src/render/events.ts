import { plural } from '@onceover/operations';
import type { OperationEvent, ScenarioResult } from '@onceover/operations';
import { printLeaseEvent } from './lease.js';
import { printRecorderEvent } from './recorder.js';
import { renderRun, scenarioLine, scenarioTitle } from './run.js';
import { dim, paint, plain } from './style.js';
import { renderPage } from './transcript.js';

type Planned = Pick<ScenarioResult, 'fault' | 'write' | 'point'>;

const learning = (waits: boolean): string =>
  waits ? 'learning from clean runs, and waiting for changes that land late' : 'learning from clean runs';

function printLasting(event: OperationEvent): void {
  printRecorderEvent(event);
  printLeaseEvent(event);
  if (event.event === 'result') console.log(`${renderRun(event.result)}\n`);
  if (event.event === 'transcript') console.log(`${renderPage(event.page)}\n`);
  if (event.event === 'dashboard') console.log(`The dashboard is at ${event.url}\n${dim('Ctrl-C stops.')}`);
  if (event.event === 'notice') console.log(`${plain(event.text)}\n`);
  if (event.event === 'watching') console.log(dim(`Watching ${event.paths.join(', ')}. Ctrl-C stops.\n`));
}

/** In a log, progress is a line for each event, apart from the results. */
function printPlain(event: OperationEvent): void {
  if (event.event === 'learning') console.error(plain(`${event.name}: ${learning(event.waits)}`));
  if (event.event === 'scenario') {
    const { fault, write, point, verdict } = event.result;
    const where = point ? `${write.label} at ${point}` : write.label;
    console.error(plain(`${event.name}: ${fault} on ${where}: ${verdict}`));
  }
  printLasting(event);
}

/** On a terminal, progress is drawn in place, and gives way to the result. */
export async function eventPrinter(): Promise<(event: OperationEvent) => void> {
  if (!process.stdout.isTTY) return printPlain;
  const { createLogUpdate } = await import('log-update');
  const draw = createLogUpdate(process.stdout, { showCursor: true });
  const lines = new Map<string, string>();
  let done = 0;
  const key = ({ fault, write, point }: Planned): string => `${write.number} ${fault} ${point}`;
  return (event) => {
    if (event.event === 'learning') {
      lines.clear();
      done = 0;
      return draw(`${paint('bold', event.name)}: ${dim(`${learning(event.waits)}…`)}`);
    }
    if (event.event === 'planned')
      for (const one of event.scenarios) lines.set(key(one), `  ${dim('…       ')}${scenarioTitle(one)}`);
    else if (event.event === 'scenario') {
      lines.set(key(event.result), scenarioLine(event.result));
      done++;
    } else {
      draw.clear();
      draw.done();
      return printLasting(event);
    }
    // What scrolls off the screen cannot be redrawn, and a line may wrap once.
    const fits = lines.size * 2 < (process.stdout.rows || Infinity) - 2;
    const title = `${paint('bold', event.name)}: ${dim(`${done} of ${plural(lines.size, 'scenario')}`)}`;
    draw([title, ...(fits ? lines.values() : [])].join('\n'));
  };
}
