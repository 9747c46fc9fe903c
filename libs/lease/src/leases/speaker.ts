import { randomUUID } from 'node:crypto';
import { Alarm } from '../alarm.js';
import { isFenced, LeaseError } from '../lease-error.js';
import { publish } from '../record/publish.js';
import type { RoleStore } from '../scope.js';
import type { SpeakerEvent, Token } from '../shapes.js';
import { RENEWALS_PER_TTL } from './hold.js';
import { contend, release, renew, type Holder } from './leases.js';
import { enrol, leave } from './participants.js';

export interface SpeakOptions {
  /** A label for people. The owner is this and a random suffix. */
  name: string;
  ttlMs?: number;
  /** Ends the loop, and hands the role on. */
  signal?: AbortSignal;
  /** Asked at every step. While it is false, the role is given up and not sought. */
  isHealthy?(): boolean;
  onEvent?(event: SpeakerEvent): void;
}

const GROUP_SIZE = 1000;

/** One participant: stands by until the role is free, then publishes whatever waits. */
export class Speaker {
  readonly #owner: string;
  readonly #alarm: Alarm;
  #token: Token | undefined;
  #renewAt = 0;
  #enrolledAs: string | undefined;
  #problem: string | undefined;
  #watched: { epoch: number; presence: string; stop(): void } | undefined;

  constructor(
    readonly store: RoleStore,
    readonly options: SpeakOptions & { ttlMs: number; signal: AbortSignal },
  ) {
    this.#owner = `${options.name}:${randomUUID().slice(-12)}`;
    this.#alarm = new Alarm(options.signal);
  }

  async run(): Promise<void> {
    const { backend } = this.store;
    const stops = [
      backend.onRing('lease', this.#alarm.ring),
      backend.onRing('record', () => this.#token && this.#alarm.ring()),
    ];
    try {
      while (!this.options.signal.aborted) await this.#alarm.sleep(await this.#attempt(() => this.#step()));
      await this.#attempt(() => this.#resign());
    } finally {
      for (const stop of stops) stop();
      this.#watched?.stop();
    }
  }

  /** Gives the longest that the loop may then sleep. */
  async #step(): Promise<number | undefined> {
    const { ttlMs, isHealthy } = this.options;
    if (isHealthy?.() === false) return this.#resign();
    await this.#enrol();
    const began = performance.now();
    if (!this.#token) {
      const holder = await contend(this.store, this.#owner, ttlMs);
      if (!holder.isUs) return this.#standBy(holder);
      this.#token = holder.token;
      this.#renewAt = began + holder.leftMs / RENEWALS_PER_TTL;
      this.#tell('acquired', holder.token);
      this.#watched?.stop();
      this.#watched = undefined;
    } else if (began >= this.#renewAt) {
      await renew(this.store, this.#token, ttlMs);
      this.#renewAt = began + ttlMs / RENEWALS_PER_TTL;
    }
    const { epoch } = this.#token;
    // A speaker that has been replaced tries as well, and learns it from the refusal.
    if (await this.store.read(async ({ state }) => state.spoken < state.events || state.epoch !== epoch)) {
      const { count, through } = await publish(this.store, this.#token, GROUP_SIZE);
      if (count > 0) this.options.onEvent?.({ event: 'published', epoch, count, through });
      if (count === GROUP_SIZE) this.#alarm.ring();
    }
    return this.#renewAt - performance.now();
  }

  #standBy({ token: { epoch, owner }, presence, leftMs }: Holder): number {
    const previous = this.#watched;
    if (previous?.epoch === epoch && previous.presence === presence) return leftMs;
    previous?.stop();
    this.#watched = { epoch, presence, stop: this.store.backend.onDeparture(presence, this.#alarm.ring) };
    if (previous?.epoch !== epoch) this.options.onEvent?.({ event: 'standby', epoch, speaker: owner });
    return leftMs;
  }

  /** A connection to PostgreSQL that was lost comes back as another presence. */
  async #enrol(): Promise<void> {
    const presence = await this.store.backend.presence();
    if (presence === this.#enrolledAs) return;
    const { name, ttlMs: ttl } = this.options;
    await this.store.write((scope) => enrol(scope, { owner: this.#owner, name, presence, ttl }));
    this.#enrolledAs = presence;
    this.#renewAt = 0;
  }

  async #resign(): Promise<undefined> {
    if (this.#enrolledAs !== undefined) await this.store.write((scope) => leave(scope, this.#owner));
    this.#enrolledAs = undefined;
    if (!this.#token) return;
    await release(this.store, this.#token);
    this.#tell('released', this.#token);
    this.#token = undefined;
  }

  /** An outage is told once, and outlasted. */
  async #attempt(step: () => Promise<number | undefined>): Promise<number | undefined> {
    let sleepMs: number | undefined = 0;
    try {
      sleepMs = await step();
    } catch (error) {
      if (!(error instanceof LeaseError)) throw error;
      if (!isFenced(error)) {
        if (error.message !== this.#problem) this.options.onEvent?.({ event: 'error', message: error.message });
        this.#problem = error.message;
        return undefined;
      }
      this.#tell('fenced', this.#token!);
      this.#token = undefined;
    }
    if (this.#problem) this.options.onEvent?.({ event: 'recovered' });
    this.#problem = undefined;
    return sleepMs;
  }

  #tell(event: 'acquired' | 'released' | 'fenced', { epoch, owner }: Token): void {
    this.options.onEvent?.({ event, epoch, owner });
  }
}
