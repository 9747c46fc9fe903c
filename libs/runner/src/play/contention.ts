import { isSinkTable, OnceoverError } from '@onceover/contract';
import type { Contention, ContentionEvidence, Exchange, Invariant, RequestSpec, Row, Trial } from '@onceover/contract';
import type { Exchange as HeldRequest } from '@onceover/recorder';
import pLimit from 'p-limit';
import { pollUntil, sleep } from '../host/wait.js';
import type { Run } from '../run.js';
import { within, type Session } from '../session/session.js';
import { recordBody, recordReply } from '../session/record.js';
import { StepFailure } from '../step-failure.js';
import { TRAILING_COMMIT_MS } from './late.js';
import { race, type Race } from './race.js';

const ARRIVAL_PATIENCE_MS = 5000;

async function read({ stores, sanitizer }: Session, invariants: Invariant[]): Promise<Row[][]> {
  const answers: Row[][] = [];
  for (const invariant of invariants)
    answers.push('query' in invariant ? sanitizer.rows(await stores.query(invariant)) : []);
  return answers;
}

/** Sends one request as a new intent. A refusal is an outcome to count, not a failure. */
function compete(session: Session, operand: RequestSpec): Promise<void> {
  session.newIntent();
  return session.user.perform({ kind: 'request', operand }).catch((error: unknown) => {
    if (!(error instanceof StepFailure)) throw error;
  });
}

type Overlap = Pick<Trial, 'overlapped' | 'proof'>;

async function trial(run: Run, invariants: Invariant[], play: (session: Session) => Promise<Overlap>): Promise<Trial> {
  const session = await run.session();
  return within(session, async () => {
    const { wire, stores, sanitizer } = session;
    const baseline = await read(session, run.testCase.contention!.baseline);
    await stores.mark();
    const played = await play(session);
    await sleep(run.testCase.settle ?? TRAILING_COMMIT_MS);
    const after = await read(session, invariants);
    await session.close();
    return { ...played, baseline, after, exchanges: wire.writes.map(sanitizer.exchange), log: sanitizer.log };
  });
}

/** Legitimate use comes first: it shows which tables the competitors will write, and so where to hold them. */
export async function playContention(run: Run, contention: Contention): Promise<ContentionEvidence> {
  const {
    requests,
    times,
    repetitions,
    invariants,
    control = { requests: requests.slice(0, 1), invariants: [] },
  } = contention;
  if (requests.some(({ method }) => method === 'GET'))
    throw new OnceoverError('bad_case', 'A competing request must be a write. Give it a method or a body.');
  let tables: string[] = [];
  let usualMs = 0;
  const controlTrial = await trial(run, control.invariants, async (session) => {
    session.wire.begin();
    for (const request of control.requests) await compete(session, request);
    usualMs = session.wire.elapsedMs / control.requests.length;
    tables = (await session.stores.changes()).map(({ table }) => table).filter((table) => !isSinkTable(table));
    return { overlapped: false, proof: '' };
  });

  const competitors = requests.flatMap((request) => Array<RequestSpec>(times).fill(request));
  const together = async (session: Session, gated: string[]): Promise<Overlap & Pick<Race, 'outranGate'>> => {
    const held: { request: HeldRequest; record: Exchange }[] = [];
    session.user.isHeldUp = () => held.some(({ record }) => record.fate === 'pending');
    session.wire.begin(async (request, record, forward) => {
      if (session.wire.writes.length > competitors.length) return forward();
      recordBody(record, await request.readBody(), request.headers);
      held.push({ request, record });
    });
    const finished = Promise.all(competitors.map((request) => compete(session, request)));
    await Promise.race([finished, pollUntil(() => held.length === competitors.length, ARRIVAL_PATIENCE_MS)]);
    const { replies, overlapped, proof, outranGate } = await race(
      session,
      held.map(({ request }) => request),
      gated,
      usualMs,
    );
    held.forEach(({ request, record }, index) => {
      const reply = replies[index];
      record.fate = reply ? 'answered' : 'broken';
      if (!reply) return request.lose();
      recordReply(record, reply);
      request.answer(reply);
    });
    await finished;
    return { overlapped: overlapped && held.length === competitors.length, proof, outranGate };
  };
  const round = async (gated: string[]): Promise<Trial> => {
    let wasRefused = false;
    const played = await trial(run, invariants, async (session) => {
      const { outranGate, ...overlap } = await together(session, gated);
      wasRefused = outranGate && run.testCase.settle === undefined;
      return overlap;
    });
    return wasRefused ? round([]) : played;
  };
  const limit = pLimit(run.width);
  const trials = await Promise.all(Array.from({ length: repetitions }, () => limit(() => round(tables))));
  const { statuses, reply_fields, baseline } = contention;
  return {
    rules: { statuses, reply_fields, baseline, invariants, controlInvariants: control.invariants },
    control: controlTrial,
    trials,
  };
}
