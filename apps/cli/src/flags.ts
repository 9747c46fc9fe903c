import type { Operation } from '@onceover/operations';

export const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;

/** A line about bad input starts with the parameter's name, which is typed here as a flag. */
export const withFlags = (message: string, { input, positionals = [] }: Operation): string =>
  message.replace(/^\w+(?=: )/gm, (name) =>
    Object.hasOwn(input.entries, name) && !positionals.includes(name) ? flagOf(name) : name,
  );
