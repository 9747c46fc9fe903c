import type { IncomingMessage, ServerResponse } from 'node:http';
import { OnceoverError } from '@onceover/contract';
import type { Reply } from './page-calls.js';

const LARGEST_INPUT_MIB = 1;
const STATUSES: Record<string, number> = {
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  wrong_method: 405,
  too_large: 413,
  approval_required: 428,
  approval_mismatch: 428,
  internal: 500,
};

export async function readInput(request: IncomingMessage): Promise<unknown> {
  if (request.method !== 'POST') throw new OnceoverError('wrong_method', 'Operations are called with POST.');
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    if ((size += chunk.length) <= LARGEST_INPUT_MIB * 2 ** 20) chunks.push(chunk);
  }
  if (size > LARGEST_INPUT_MIB * 2 ** 20)
    throw new OnceoverError('too_large', `The input is over ${LARGEST_INPUT_MIB} MiB. Use the command line.`);
  try {
    return JSON.parse(Buffer.concat(chunks).toString() || '{}');
  } catch {
    throw new OnceoverError('bad_input', 'The body is not JSON. Send an object, such as {}.');
  }
}

export function sendReply(response: ServerResponse, reply: Reply): void {
  const [status, body] = 'error' in reply ? [STATUSES[reply.error.code] ?? 400, reply] : [200, reply.output];
  response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify(body)}\n`);
}
