import type { HeaderList } from '@onceover/recorder';
import { replay, type Overrides } from '@onceover/recorder/recording';
import type { Context } from '../operation.js';
import type { Input, Output } from './declarations.js';
import { badInput, durationOf } from './inputs.js';
import { changeStore } from './store.js';

function headerOf(line: string): HeaderList[number] {
  const [, name, value] = /^([^\s:]+):([^]*)$/.exec(line) ?? [];
  if (!name) throw badInput('header', 'expected "Name: value".');
  return [name, value!.trim()];
}

function secretOf(pair: string): [field: string, value: string] {
  const [, field, variable] = /^(.+)=([A-Za-z_]\w*)$/.exec(pair) ?? [];
  if (!field) throw badInput('secrets', 'expected FIELD=VARIABLE, such as header.authorization=API_TOKEN.');
  const value = process.env[variable!];
  // It is not quoted: it may be the secret itself, typed in place of a name.
  if (!value) throw badInput('secrets', `the variable for ${field} is not set. Export it, and give its name.`);
  return [field, value];
}

const overridesOf = ({ header, body, secrets }: Input<'replay'>): Overrides => ({
  headers: header.map(headerOf),
  body,
  secrets: Object.fromEntries(secrets.map(secretOf)),
});

export const handle = (input: Input<'replay'>, { signal }: Context): Promise<Output<'replay'>> =>
  changeStore((store) =>
    replay(store, input.id, { ...overridesOf(input), timeoutMs: durationOf('timeout', input.timeout), signal }),
  );
