import type { IncomingMessage, ServerResponse } from 'node:http';
import { messageOf, OnceoverError } from '@onceover/contract';
import { invoke, type Context, type Operation, type OperationEvent } from '../operation.js';
import { NotApproved } from '../plans/approval.js';
import { describePlan, type Plan } from '../plans/plan.js';
import { PAGE_OPERATIONS, type PageOperation } from './page-operations.js';

const LARGEST_INPUT_MIB = 1;
const LINES = 'application/x-ndjson';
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

export interface Failure {
  error: { code: string; message: string };
  /** What would have run, that plan as the user must read it, and the ticket that runs it once. */
  plan?: Plan;
  planText?: string;
  ticket?: string;
}

/** One line of a streamed reply. The last is the output or a failure. */
export type ReplyLine = { progress: OperationEvent } | { output: unknown } | Failure;

async function readInput(request: IncomingMessage): Promise<unknown> {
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

export function sendFailure(response: ServerResponse, error: unknown, { tickets }: Context): void {
  const code = error instanceof OnceoverError ? error.code : 'internal';
  const failure: Failure = { error: { code, message: messageOf(error) } };
  if (error instanceof NotApproved) {
    const { plan } = error;
    Object.assign(failure, { plan, planText: describePlan(plan), ticket: tickets?.issue(plan.digest) });
  }
  if (!response.headersSent) response.writeHead(STATUSES[code] ?? 400, { 'content-type': 'application/json' });
  response.end(`${JSON.stringify(failure)}\n`);
}

/** Answers with the output as JSON, or with progress and then the output for a caller that accepts lines. */
export async function callOperation(
  name: string,
  request: IncomingMessage,
  response: ServerResponse,
  shell: Context,
): Promise<void> {
  if (request.method !== 'POST') throw new OnceoverError('wrong_method', 'Operations are called with POST.');
  if (!Object.hasOwn(PAGE_OPERATIONS, name)) throw new OnceoverError('not_found', `There is no operation "${name}".`);
  const declared: Operation = PAGE_OPERATIONS[name as PageOperation];
  const input = await readInput(request);
  const wantsLines = request.headers.accept === LINES;
  const send = (value: unknown): void => {
    if (response.writableEnded) return;
    if (!response.headersSent) response.writeHead(200, { 'content-type': wantsLines ? LINES : 'application/json' });
    response.write(`${JSON.stringify(value)}\n`);
  };
  const left = new AbortController();
  response.on('close', () => left.abort());
  // An approved run goes on, and is stored, even if its tab is closed.
  const signal = declared.needsApproval ? shell.signal : left.signal;
  const emit = (progress: OperationEvent): void => void (wantsLines && send({ progress }));
  const output = (await invoke(declared, input, { ...shell, signal, emit })) ?? null;
  send(wantsLines ? { output } : output);
  response.end();
}
