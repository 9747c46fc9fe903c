import { readFileSync } from 'node:fs';
import {
  describeParameters,
  OPERATIONS,
  type Operation,
  type OperationName,
  type Parameter,
} from '@onceover/operations';
import { Command } from 'commander';
import { flagOf } from './flags.js';

const manifest = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8')) as Record<
  'description' | 'version',
  string
>;
const USAGE_ERROR = 2;
const wantsJson = process.argv.includes('--json');

function addOption(command: Command, { name, type, description, usual, unsplit }: Parameter): void {
  if (type === 'boolean') return void command.option(flagOf(name), description);
  const help = usual === undefined || String(usual) === '' ? description : `${description} (default: ${String(usual)})`;
  const parse = (typed: string, earlier: unknown = []): unknown => {
    if (type !== 'array') return type === 'number' ? Number(typed) : typed;
    const items = unsplit ? [typed] : typed.split(',').map((item) => item.trim());
    return [...(earlier as string[]), ...items];
  };
  command.option(`${flagOf(name)} <${type === 'array' && !unsplit ? 'a,b' : 'value'}>`, help, parse);
}

const subcommand = (parent: Command, word: string): Command =>
  parent.commands.find((known) => known.name() === word) ?? parent.command(word);

function addCommand(program: Command, name: OperationName, operation: Operation): void {
  const command = name.split('.').reduce(subcommand, program).description(operation.summary);
  const { positionals = [] } = operation;
  for (const parameter of describeParameters(operation)) {
    const spelled = parameter.name + (parameter.type === 'array' ? '...' : '');
    const parse = parameter.type === 'number' ? Number : undefined;
    if (!positionals.includes(parameter.name)) addOption(command, parameter);
    else command.argument(parameter.required ? `<${spelled}>` : `[${spelled}]`, parameter.description, parse);
  }
  command.option('--json', 'print JSON, and nothing else').action(async () => {
    // A command that has subcommands, such as demo, takes the options that it shares with them.
    const { json, ...options } = command.optsWithGlobals();
    const input = {
      ...options,
      ...Object.fromEntries(positionals.map((field, index) => [field, command.processedArgs[index]])),
    };
    const { execute } = await import('./execute.js');
    await execute(name, input, Boolean(json));
  });
}

const program = new Command('onceover')
  .description(manifest.description)
  .version(manifest.version)
  .exitOverride(({ exitCode, message }) => {
    if (exitCode !== 0 && wantsJson) console.log(JSON.stringify({ error: { code: 'bad_input', message } }));
    process.exit(exitCode === 0 ? 0 : USAGE_ERROR);
  });
for (const [name, operation] of Object.entries(OPERATIONS)) addCommand(program, name as OperationName, operation);
for (const group of program.commands.filter((command) => !command.description()))
  group.description(group.commands.map((command) => command.name()).join(' | '));
await program.parseAsync();
