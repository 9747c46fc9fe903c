import { messageOf, OnceoverError } from '@onceover/contract';
import { codeOf } from '../error-code.js';
import { databaseOf } from './server-url.js';
import type { Problem, Server } from './server.js';

const MENDS: Partial<Record<Problem, string>> = {
  login: 'Check the user name and password in the URL.',
  no_database: 'Put the name of an existing database in the URL.',
  rights: 'Use a user who may read every row of every table, and end the sessions of the app.',
  locked: 'Look for a transaction or a table lock that the app leaves open.',
};

/** Any failure as a cause and a mend. Of the URL it shows only the host and the database. */
export function serverFailure(
  { dialect, url }: Server,
  action: string,
  error: unknown,
  mends: typeof MENDS = {},
): OnceoverError {
  if (error instanceof OnceoverError) return error;
  const problem = dialect.problemOf(codeOf(error));
  const mend =
    (problem && { ...MENDS, ...mends }[problem]) ??
    'Check that the server is running, and the host and port in the URL.';
  // A refusal from several addresses of one host has a code and no message.
  const cause = messageOf(error).replace(/\.$/, '') || codeOf(error);
  const place = `${url.host || 'this machine'}${databaseOf(url) && `/${databaseOf(url)}`}`;
  return new OnceoverError('store_unreadable', `Cannot ${action} ${dialect.product} at ${place}: ${cause}. ${mend}`);
}
