import type { Kysely } from 'kysely';
import * as v from 'valibot';
import { findTampering, readAudit } from './audit.js';
import { accept, AnswerInput, ContextInput, PageInput, QuestionRef, ReportInput, WithdrawalInput } from './inputs.js';
import { GroupSize, Label, Name, Position, Timeout, Ttl } from './inputs.js';
import { keepRenewed, type Hold } from './leases/hold.js';
import { contend, fence, release, renew } from './leases/leases.js';
import { handOver } from './leases/participants.js';
import { Speaker, type SpeakOptions } from './leases/speaker.js';
import { waitForAnswer, watch, type WaitOptions, type WatchOptions } from './record/follow.js';
import { readOutlet } from './record/outlet.js';
import { status, taskContext } from './record/overview.js';
import { publish, type Published } from './record/publish.js';
import { report } from './record/report.js';
import type { Secrets } from './record/secrets.js';
import { answer, withdraw } from './record/settle.js';
import type { RoleStore } from './scope.js';
import type { AuditEntry, Outcome, Publication, Receipt, ReportReceipt, Status, TaskContext, Token } from './shapes.js';

/** One named lease, and the record that its holder speaks for. Checks input, and leaves the rest to the modules. */
export class Role {
  readonly #store: RoleStore;
  readonly #secrets: Secrets;
  readonly #closing: AbortSignal;
  readonly #speakers: Set<Promise<void>>;

  constructor(store: RoleStore, secrets: Secrets, closing: AbortSignal, speakers: Set<Promise<void>>) {
    this.#store = store;
    this.#secrets = secrets;
    this.#closing = closing;
    this.#speakers = speakers;
  }

  /** Gives nothing while another holds the role. The holder gets its own token again, unextended. */
  async acquire(owner: string, ttlMs?: number): Promise<Token | undefined> {
    const holder = await contend(this.#store, accept('owner', Name, owner), accept('ttlMs', Ttl, ttlMs));
    return holder.isUs ? holder.token : undefined;
  }

  /** Acquires, and keeps renewing until released. */
  async hold(owner: string, ttlMs?: number): Promise<Hold | undefined> {
    const token = await this.acquire(owner, ttlMs);
    return token && keepRenewed(this.#store, token, accept('ttlMs', Ttl, ttlMs), this.#closing);
  }

  async renew(token: Token, ttlMs?: number): Promise<void> {
    return renew(this.#store, token, accept('ttlMs', Ttl, ttlMs));
  }

  release(token: Token): Promise<void> {
    return release(this.#store, token);
  }

  /**
   * Runs `work` only if the token is good, in the transaction that checked it. Nobody can take the role, or write at
   * all, until it ends: keep it short, and call nothing of the coordinator's from inside.
   */
  fence<Result, Schema = unknown>(
    token: Token,
    work: (db: Kysely<Schema>) => Result | Promise<Result>,
  ): Promise<Result> {
    return fence(this.#store, token, work);
  }

  async publish(token: Token, limit?: number): Promise<Published> {
    return publish(this.#store, token, accept('limit', GroupSize, limit));
  }

  /** Takes part until the signal aborts: stands by, takes over, renews and publishes. */
  async speak(options: SpeakOptions): Promise<void> {
    const checked = { name: accept('name', Label, options.name), ttlMs: accept('ttlMs', Ttl, options.ttlMs) };
    const running = new Speaker(this.#store, { ...options, ...checked, signal: this.#until(options.signal) }).run();
    this.#speakers.add(running);
    await running.finally(() => this.#speakers.delete(running));
  }

  /** For operators. Moves the role from one participant to another, given by name or as its owner. */
  async handOver(to: string): Promise<Token> {
    const checked = accept('to', Name, to);
    return this.#store.write((scope) => handOver(scope, checked));
  }

  async report(input: ReportInput): Promise<ReportReceipt> {
    return report(this.#store, this.#secrets, accept('report', ReportInput, input));
  }

  /** For operators. Never offer this to a model. */
  async answer(input: AnswerInput): Promise<Receipt> {
    const checked = accept('answer', AnswerInput, input);
    return this.#store.write((scope) => answer(scope, this.#secrets, checked));
  }

  async withdraw(input: WithdrawalInput): Promise<Receipt> {
    const checked = accept('withdrawal', WithdrawalInput, input);
    return this.#store.write((scope) => withdraw(scope, this.#secrets, checked));
  }

  async waitForAnswer(reference: QuestionRef, options: WaitOptions = {}): Promise<Outcome> {
    accept('timeoutMs', Timeout, options.timeoutMs);
    const checked = accept('question', QuestionRef, reference);
    return waitForAnswer(this.#store, checked, { ...options, signal: this.#until(options.signal) });
  }

  status(): Promise<Status> {
    return this.#store.read(status);
  }

  async context(input: ContextInput = {}): Promise<TaskContext> {
    const checked = accept('context', ContextInput, input);
    return this.#store.read((scope) => taskContext(scope, checked));
  }

  async publications(page: PageInput = {}): Promise<Publication[]> {
    const checked = accept('page', PageInput, page);
    return this.#store.read((scope) => readOutlet(scope, checked));
  }

  watch(options: WatchOptions = {}): AsyncGenerator<Publication, void> {
    accept('watch', v.object({ after: v.optional(Position), reader: v.optional(Name) }), options);
    return watch(this.#store, { ...options, signal: this.#until(options.signal) });
  }

  async audit(page: PageInput = {}): Promise<AuditEntry[]> {
    const checked = accept('page', PageInput, page);
    return this.#store.read((scope) => readAudit(scope, checked));
  }

  /** Walks the whole audit. Gives the number of the first row that was edited or removed, or whose event was. */
  findTampering(): Promise<number | undefined> {
    return this.#store.read(findTampering);
  }

  #until(signal: AbortSignal | undefined): AbortSignal {
    return AbortSignal.any(signal ? [signal, this.#closing] : [this.#closing]);
  }
}
