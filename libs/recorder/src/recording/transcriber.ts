import { contentOf, isDrift, type Content, type Finding, type Sample } from '@onceover/drift';
import { createRedactor, type Redactor } from '@onceover/redact';
import { headerValue, type HeaderList } from '../proxy/headers.js';
import type { Settings } from '../store/settings.js';
import type { TraceStore } from '../store/trace-store.js';
import type { Trace } from '../store/trace.js';
import { readBody, toStored, type ReadBody } from './bodies.js';
import { copyLimitFor, type Capture } from './capture.js';

const contentIn = ({ text, contentType, isCut, omitted }: ReadBody): Content | undefined =>
  omitted ? undefined : contentOf(text, contentType, isCut);

const round = (ms: number): number => Math.round(ms * 100) / 100;

/** The one way from a capture to a trace: decode, mask, audit. Nothing reaches the store by another. */
export class Transcriber {
  readonly #store: TraceStore;
  readonly #redactor: Redactor;
  settings: Settings;

  constructor(store: TraceStore, secrets?: string[]) {
    this.#store = store;
    this.#redactor = createRedactor({ markNumbers: true, secrets });
    this.settings = store.settings();
  }

  transcribe(capture: Capture): Trace {
    const { id, upstream, method, status, outcome, error } = capture;
    const redactor = this.#redactor;
    const limit = copyLimitFor(this.settings);
    const sent = readBody(capture.requestBody, capture.requestHeaders, limit);
    const received = readBody(capture.replyBody, capture.replyHeaders, limit);
    // A body that broke off is not the whole body, however little of it was kept.
    if (outcome !== 'complete' && outcome !== 'injected') {
      received.isCut ||= status !== 0;
      sent.isCut ||= !isAllOf(sent, capture.requestHeaders);
    }
    const { max_body_chars: maxChars } = this.settings;
    const maskReply: Redactor['body'] = (text, type) => redactor.reply(capture.path, text, type);
    const trace = redactor.together((): Trace => ({
      id,
      at: new Date(capture.at).toISOString(),
      upstream,
      method,
      path: redactor.url(capture.path),
      status,
      latencyMs: round(capture.latencyMs),
      outcome,
      drifted: false,
      chaosRule: capture.chaosRule ?? null,
      replayedFrom: capture.replayedFrom ?? null,
      request: { headers: this.#headers(capture.requestHeaders), body: toStored(sent, redactor.body, maxChars) },
      response: { headers: this.#headers(capture.replyHeaders), body: toStored(received, maskReply, maxChars) },
      findings: [],
      error: error && redactor.text(error),
    }));
    trace.findings = this.#audit(trace, capture.at, sent, received);
    trace.drifted = trace.findings.some(isDrift);
    return trace;
  }

  /** Stores traces, and what they taught. */
  keep(captures: Capture[]): Trace[] {
    return this.#store.write(() => {
      const traces = captures.map((capture) => this.transcribe(capture));
      this.#store.traces.add(traces);
      this.#store.contracts.save();
      this.#store.trim();
      return traces;
    });
  }

  #headers(headers: HeaderList): HeaderList {
    if (this.settings.auto_redact_headers) return this.#redactor.headers(headers);
    return headers.map(([name, value]) => [name, this.#redactor.text(value)]);
  }

  #audit(trace: Trace, at: number, sent: ReadBody, received: ReadBody): Finding[] {
    const { method, path, status, latencyMs, outcome } = trace;
    if (trace.chaosRule || status < 200 || outcome === 'open') return [];
    const scheme = /^(?:basic|bearer|digest|token)(?= )/i.exec(
      headerValue(trace.request.headers, 'authorization') ?? '',
    );
    const sample: Sample = {
      method,
      path,
      status,
      latencyMs,
      at,
      requestSize: sent.size,
      auth: scheme?.[0].toLowerCase(),
      request: contentIn(sent),
    };
    if (outcome === 'complete' && method !== 'HEAD' && status !== 206) sample.reply = contentIn(received);
    if (sample.reply?.json === undefined) sample.accept = headerValue(trace.request.headers, 'accept');
    return this.#store.contracts.observe(trace.upstream, sample, {
      latencyLimitMs: this.settings.latency_spike_threshold_ms,
      mayKeep: (text) => this.#redactor.text(text) === text,
    });
  }
}

function isAllOf({ size }: ReadBody, headers: HeaderList): boolean {
  return !headerValue(headers, 'transfer-encoding') && Number(headerValue(headers, 'content-length') ?? 0) === size;
}
