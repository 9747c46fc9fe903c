import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';
import { describePlan, invoke, NotApproved, OnceoverError, OPERATIONS } from '@onceover/operations';
import type { Context, Operation, OperationEvent, OperationName } from '@onceover/operations';
import { askAtTerminal, confirmAtTerminal } from './confirm.js';
import { withFlags } from './flags.js';
import { eventPrinter } from './render/events.js';
import { render } from './render/outputs.js';
import { plain } from './render/style.js';

const BROKEN = 2;
const WIND_DOWN_MS = 3000;
const examples = fileURLToPath(new URL('../../examples/cases', import.meta.url));

/** JSON leaves some control characters raw, and `plain` writes them as JSON's own escapes. */
const asJson = (value: unknown): string => plain(JSON.stringify(value));
const printJson = (value: unknown): void => console.log(asJson(value));

/** A command that keeps running prints each result as a line of its own. */
function printJsonEvent(event: OperationEvent): void {
  if (event.event === 'result') printJson(event.result);
  if (event.event === 'transcript') printJson(event.page);
  if (event.event === 'watching') process.stderr.write('Watching for changes.\n');
}

function jsonEventPrinter(operation: Operation, input: Record<string, unknown>): Context['emit'] {
  if (operation.runsUntilStopped) return printJson;
  return input.watch || input.follow ? printJsonEvent : () => {};
}

function printError(error: unknown, operation: Operation, json: boolean): void {
  const isKnown = error instanceof OnceoverError;
  const message = isKnown ? error.message : `Onceover broke: ${error instanceof Error ? error.stack : String(error)}`;
  const plan = error instanceof NotApproved && error.code !== 'declined' ? error.plan : undefined;
  if (json) printJson({ error: { code: isKnown ? error.code : 'internal', message }, plan });
  else console.error(plain(plan ? `${describePlan(plan)}\n${message}` : withFlags(message, operation)));
}

function stopOnSignals(operation: Operation): AbortSignal {
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(signal, () => {
      // Exiting ends every process and folder. Scratch databases need a moment more, which a second signal cuts short.
      const code = 128 + constants.signals[signal];
      if (stopping.signal.aborted) process.exit(code);
      stopping.abort();
      if (operation.runsUntilStopped) return;
      process.exitCode = code;
      setTimeout(() => process.exit(), WIND_DOWN_MS);
    });
  return stopping.signal;
}

/** Runs one operation for the person at this terminal, prints its output, and ends the process. */
export async function execute(name: OperationName, input: Record<string, unknown>, json: boolean): Promise<void> {
  const operation: Operation = OPERATIONS[name];
  const signal = stopOnSignals(operation);
  const outlivesReader = operation.runsUntilStopped && !operation.needsReader;
  process.stdout.on('error', () => outlivesReader || process.exit(128 + constants.signals.SIGPIPE));
  process.on('uncaughtException', (error) => {
    printError(error, operation, json);
    process.exit(BROKEN);
  });

  const emit = json ? jsonEventPrinter(operation, input) : await eventPrinter();
  const context: Context = {
    caller: 'person',
    cwd: process.cwd(),
    examples,
    page: fileURLToPath(new URL('../../dashboard/dist', import.meta.url)),
    signal,
    emit,
    confirm: confirmAtTerminal,
    ask: askAtTerminal,
  };
  try {
    const output = await invoke(operation, input, context);
    const text = json && output !== undefined ? asJson(output) : render(name, output);
    if (text) console.log(text);
    process.exitCode ??= operation.exitCode?.(output) ?? 0;
  } catch (error) {
    if (process.exitCode === undefined) printError(error, operation, json);
    process.exitCode ??= BROKEN;
  }
  process.stdout.write('', () => process.exit());
}
