import { EDIT_MARK, isSuccess, type Delta, type Exchange } from '@onceover/contract';
import type { Move, Point } from '@onceover/faults';
import type { Exchange as HeldRequest, Reply } from '@onceover/recorder';
import { storedText } from '@onceover/scorer';
import { pollUntil, sleep } from '../host/wait.js';
import { send } from '../http/send.js';
import { recordBody, recordReply } from '../session/record.js';
import type { Treatment } from '../sinks/sink.js';
import type { Trap } from '../sinks/sinks.js';
import { unlessUngated } from '../stores/stores.js';
import { GateRefused, race } from './race.js';
import { NotApplicable, type Stage } from './stage.js';

const COMMIT_PATIENCE_MS = 2000;
const BAD_GATEWAY: Reply = {
  status: 502,
  headers: [['Content-Type', 'text/html']],
  body: Buffer.from('<!doctype html><title>502 Bad Gateway</title><h1>502 Bad Gateway</h1>'),
};

/** Plays a fault's moves on the request that it has picked. Each move is the method of its name. */
export class Schedule implements Record<Move, () => Promise<void> | void> {
  /** The record of the copy that was sent last, and the app's reply to it. */
  #latest: Exchange;
  #reply: Reply | undefined;
  #releaseGate: (() => Promise<void>) | undefined;
  #releaseOthers = (): void => {};
  #trap: Trap | undefined;

  private constructor(
    readonly stage: Stage,
    readonly request: HeldRequest,
    readonly record: Exchange,
    readonly fired: NonNullable<Stage['fired']>,
  ) {
    this.#latest = record;
  }

  static async on(stage: Stage, request: HeldRequest, record: Exchange): Promise<Schedule> {
    const { wire, stores } = stage.session;
    recordBody(record, await request.readBody(), request.headers);
    const before = await stores.changes();
    stage.fired = { exchange: wire.exchanges.indexOf(record), before, after: before };
    return new Schedule(stage, request, record, stage.fired);
  }

  async play(moves: readonly Move[]): Promise<void> {
    try {
      for (const move of moves) await this[move]();
    } finally {
      this.#releaseOthers();
      await this.#releaseGate?.();
    }
  }

  /** Notes whether the app ever made the sink call that the fault was waiting for. */
  conclude(): void {
    if (this.#trap?.isSprung === false) this.fired.unproven = 'The app did not make that sink call this time.';
  }

  /** Records a reply that the client has not been given. A dropped request stays dropped, as the client sees it. */
  #take(reply: Reply | undefined): void {
    const { wire } = this.stage.session;
    if (this.record.fate === 'lost')
      wire.exchanges.push((this.#latest = { ...this.record, at: wire.elapsedMs, reply: undefined }));
    if (this.record.fate !== 'dropped') this.#latest.fate = 'lost';
    if (reply) recordReply(this.#latest, reply);
    this.#reply = reply;
    this.stage.note('app', reply ? `answers ${reply.status}` : 'gives no answer', reply && { to: 'proxy' });
  }

  #send(): Promise<Reply | undefined> {
    this.stage.wentStraightOn ||= this.stage.timeline.every(({ actor, to }) => actor === 'proxy' && !to);
    const signal = AbortSignal.timeout(this.stage.session.user.replyPatienceMs + this.stage.lessons.settleMs);
    return this.request.deliver({ signal }).catch(() => undefined);
  }

  async deliver(): Promise<void> {
    const { fate } = this.record;
    if (fate !== 'pending')
      this.stage.note('proxy', fate === 'lost' ? 'sends the same bytes again' : 'lets the original through', {
        to: 'app',
      });
    this.#take(await this.#send());
  }

  async commit(): Promise<void> {
    const { fired, stage } = this;
    const { stores, sanitizer } = stage.session;
    await this.deliver();
    if (stage.lessons.settleMs > 0) await sleep(stage.lessons.settleMs);
    fired.committed = await pollUntil(async () => {
      fired.after = await stores.changes();
      return stage.lessons.profile.differs(sanitizer.delta(fired.before), sanitizer.delta(fired.after));
    }, COMMIT_PATIENCE_MS);
    if (fired.committed) stage.note('store', 'shows the write committed');
  }

  async race(): Promise<void> {
    const { stage, request } = this;
    const { clean, profile } = stage.lessons;
    stage.note('proxy', 'sends two copies at once', { to: 'app' });
    const { replies, proof, outranGate, wasGated } = await race(
      stage.session,
      [request, request],
      stage.scenario.tables,
      clean.slowestWriteMs + profile.lagMs / 2,
    );
    if (outranGate && profile.lagMs === 0) throw new GateRefused();
    stage.note('store', proof);
    if (!wasGated) this.fired.ungated = true;
    // The client is given a success if there is one. The other copy stands for a resend that nobody waits for.
    for (const reply of replies.toSorted((a, b) => Number(isSuccess(a)) - Number(isSuccess(b)))) this.#take(reply);
  }

  #trapSink(treatment: Treatment): Trap {
    const { sink, call } = this.stage.scenario.point as Extract<Point, { sink: string }>;
    return (this.#trap = this.stage.session.stores.sinks.setTrap(sink, call, treatment));
  }

  async #block(point: Point): Promise<() => Promise<boolean> | boolean> {
    if ('sink' in point) {
      const trap = this.#trapSink({ does: 'hang', takes: point.taken === true });
      return () => trap.isSprung;
    }
    const gate = await this.stage.session.stores.holdAt(point.table).catch(unlessUngated);
    if (!gate)
      throw new NotApplicable(
        `The table ${point.table} cannot be gated: it is virtual, or is made by the write itself.`,
      );
    this.#releaseGate = () => gate.release();
    return async () => Boolean(await gate.parked());
  }

  async park(): Promise<void> {
    const { stage, fired } = this;
    const { user } = stage.session;
    const point = stage.scenario.point!;
    const isParked = await this.#block(point);
    const place = 'table' in point ? `\`${point.table}\`` : `call ${point.call} to ${point.sink}`;
    let giveUpAt = performance.now() + user.replyPatienceMs + stage.lessons.settleMs;
    void this.#send().then((reply) => {
      giveUpAt = Math.min(giveUpAt, performance.now() + COMMIT_PATIENCE_MS + stage.lessons.settleMs);
      if (reply) this.#take(reply);
    });
    let wasReached = false;
    await pollUntil(async () => (wasReached = await isParked()) || performance.now() > giveUpAt, Infinity);
    if (wasReached) return stage.note('store', `has the app parked at ${place}`);
    if ('table' in point && this.#reply && (await this.#hasWritten(point.table)))
      throw new NotApplicable('The app wrote straight past the gate, as one does that turns SQLite triggers off.');
    fired.unproven = `The app never reached ${place}.`;
  }

  async #hasWritten(table: string): Promise<boolean> {
    const { stores, sanitizer } = this.stage.session;
    const partOf = (delta: Delta): Delta => sanitizer.delta(delta).filter((part) => part.table === table);
    return this.stage.lessons.profile.differs(partOf(this.fired.before), partOf(await stores.changes()));
  }

  async restart(): Promise<void> {
    const { app, stores } = this.stage.session;
    this.stage.note('proxy', 'kills the app with SIGKILL', { to: 'app' });
    await app.restart(this.#releaseGate);
    this.fired.afterRestart = await stores.changes();
    this.stage.note('app', 'is back on the same port and data');
  }

  async activate_again(): Promise<void> {
    const { stage } = this;
    // The second request must follow the first, as it would with no proxy.
    stage.session.wire.held = new Promise<void>((resolve) => (this.#releaseOthers = resolve));
    await stage.activateAgain!();
    stage.note(
      'client',
      `activates the control again, ${stage.attempts.length > 1 ? 'which sends a second request' : 'and nothing is sent yet'}`,
      { isFault: true, ...(stage.attempts.length > 1 && { to: 'proxy' }) },
    );
  }

  async reuse_key(): Promise<void> {
    const { stage, request, record } = this;
    const text = storedText(stage.lessons.profile, stage.write)!;
    const typed = stage.session.app.site.values.fill(text);
    const spellings = [
      JSON.stringify(typed).slice(1, -1),
      String(new URLSearchParams({ typed })).slice(6),
      encodeURIComponent(typed),
      typed,
    ];
    const spelling = spellings.find((candidate) => record.body.includes(candidate));
    if (!spelling) throw new NotApplicable('The text that the app stores was not found in the request body.');
    const at = record.body.lastIndexOf(spelling) + spelling.length;
    const body = record.body.slice(0, at) + EDIT_MARK + record.body.slice(at);
    const headers = request.headers.filter(([name]) => !/^(content-length|transfer-encoding)$/i.test(name));
    const signal = AbortSignal.timeout(stage.session.user.replyPatienceMs);
    const reply = await send({ method: request.method, url: request.url, headers, body }, { signal }).catch(
      () => undefined,
    );
    this.fired.edit = { accepted: isSuccess(reply) };
    stage.note('proxy', `sends the same key with other text, and gets ${reply?.status ?? 'no answer'}`, { to: 'app' });
  }

  refuse_at_sink(): void {
    this.#trapSink({ does: 'refuse', takes: false });
    this.stage.note('proxy', 'makes the sink refuse one call');
  }

  cut_at_sink(): void {
    this.#trapSink({ does: 'cut', takes: true });
    this.stage.note('proxy', 'makes the sink take one call and lose the acknowledgement');
  }

  answer(): void {
    if (!this.#reply) {
      this.#latest.fate = 'lost';
      return this.lose();
    }
    this.#latest.fate = 'answered';
    this.request.answer(this.#reply);
  }

  lose(): void {
    if (this.record.fate === 'pending') this.record.fate = 'dropped';
    const isKept = this.stage.fault.afterwards !== undefined;
    this.stage.note(
      'proxy',
      this.record.fate === 'lost' ? 'loses the reply' : isKept ? 'keeps the request back' : 'drops the request',
      { to: this.record.fate === 'lost' ? 'client' : 'app', isLost: true },
    );
    this.request.lose();
  }

  bad_gateway(): void {
    this.stage.note('proxy', "answers 502 in the app's place", { to: 'client' });
    const origin = this.request.headers.find(([name]) => name.toLowerCase() === 'origin')?.[1];
    // A page on another port may only read the status if it is allowed to.
    const cors: Reply['headers'] = origin
      ? [
          ['Access-Control-Allow-Origin', origin],
          ['Access-Control-Allow-Credentials', 'true'],
        ]
      : [];
    this.request.answer({ ...BAD_GATEWAY, headers: [...BAD_GATEWAY.headers, ...cors] });
  }
}
