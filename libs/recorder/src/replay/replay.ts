import { isDrift, type Finding } from '@onceover/drift';
import { BodyCopier } from '../proxy/body.js';
import { describeError } from '../proxy/refusal.js';
import { headOf, replyTo, Upstream } from '../proxy/upstream.js';
import { RecorderError } from '../recorder-error.js';
import { copyLimitFor, wholeCopy, type Capture } from '../recording/capture.js';
import { guardedLookup, parseTarget } from '../recording/target-policy.js';
import { Transcriber } from '../recording/transcriber.js';
import type { TraceStore } from '../store/trace-store.js';
import { newTraceId, type Trace } from '../store/trace.js';
import { diffBodies, type Difference } from './body-diff.js';
import { rebuild, type Overrides, type Rebuilt } from './rebuild.js';

export interface ReplayOptions extends Overrides {
  /** Default: 10 s. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export interface ReplayReport {
  /** The new trace. */
  id: string;
  replayedFrom: string;
  method: string;
  url: string;
  /** Such as `500 -> 200`. */
  transition: string;
  oldStatus: number;
  newStatus: number;
  latencyChangeMs: number;
  /** The original failed or drifted on its own, and the replay does neither. */
  resolved: boolean;
  diff: Difference[];
  driftRemaining: Finding[];
}

type Answer = Pick<Capture, 'status' | 'latencyMs' | 'outcome' | 'replyHeaders' | 'replyBody' | 'error'>;

async function send(
  { upstream: origin, method }: Trace,
  request: Rebuilt,
  limit: number,
  signal: AbortSignal,
): Promise<Answer> {
  const route = { destination: parseTarget(origin), ...request, mapReply: <Headers>(headers: Headers) => headers };
  const upstream = new Upstream(false, guardedLookup());
  try {
    const started = performance.now();
    const incoming = await replyTo(upstream.request(method, route, signal).end(request.body));
    const latencyMs = performance.now() - started;
    const { status, headers: replyHeaders } = headOf(incoming, route);
    const copier = new BodyCopier(limit);
    const error = await incoming.forEach(copier.add).then(() => undefined, describeError);
    return {
      status,
      latencyMs,
      outcome: error ? 'upstream_failed' : 'complete',
      replyHeaders,
      replyBody: copier.copy(),
      error,
    };
  } catch (error) {
    if (error instanceof RecorderError) throw error;
    const problem = signal.aborted ? 'did not answer in time' : `did not answer (${describeError(error)})`;
    throw new RecorderError(
      'upstream_unreachable',
      `${origin} ${problem}. The request may have arrived. Check that it is running.`,
    );
  } finally {
    upstream.close();
  }
}

/** Sends a recorded request again, once, to the upstream that it came from. Redirects are not followed. */
export async function replay(store: TraceStore, id: string, options: ReplayOptions = {}): Promise<ReplayReport> {
  const original = store.traces.get(id);
  const request = rebuild(original, options);
  const transcriber = new Transcriber(store, Object.values(options.secrets ?? {}));
  const limit = copyLimitFor(transcriber.settings);
  const deadline = AbortSignal.timeout(options.timeoutMs ?? 10_000);
  const at = Date.now();
  const answer = await send(
    original,
    request,
    limit,
    options.signal ? AbortSignal.any([deadline, options.signal]) : deadline,
  );
  const { upstream, method } = original;
  const sent = { path: request.path, requestHeaders: request.headers, requestBody: wholeCopy(request.body, limit) };
  const trace = transcriber.keep([
    { id: newTraceId(at), at, upstream, method, ...sent, ...answer, replayedFrom: id },
  ])[0]!;

  const wasBroken = !original.chaosRule && (original.status >= 400 || original.findings.some(isDrift));
  // One slow reply is only a note, but it is no cure for a slowdown.
  const isSlow = ({ kind }: Finding): boolean => kind === 'latency_regression';
  const isStillSlow = original.findings.filter(isDrift).some(isSlow) && trace.findings.some(isSlow);
  return {
    id: trace.id,
    replayedFrom: id,
    method,
    url: upstream + trace.path,
    transition: `${original.status} -> ${trace.status}`,
    oldStatus: original.status,
    newStatus: trace.status,
    latencyChangeMs: Math.round((trace.latencyMs - original.latencyMs) * 100) / 100,
    resolved: wasBroken && trace.status < 400 && trace.outcome === 'complete' && !trace.drifted && !isStillSlow,
    diff: diffBodies(original.response.body, trace.response.body),
    driftRemaining: trace.findings.filter(isDrift),
  };
}
