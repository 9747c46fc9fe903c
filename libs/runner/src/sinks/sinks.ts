import { MAIL_TABLE, WEBHOOKS_TABLE, type Case, type Delta, type Row } from '@onceover/contract';
import type { Placeholders } from '../placeholders.js';
import type { Receiver, RunningSink, Treatment } from './sink.js';
import { startWebhookSink } from './webhook.js';

const KINDS = [
  {
    table: WEBHOOKS_TABLE,
    placeholder: 'sink',
    value: (port: number) => `http://127.0.0.1:${port}`,
    start: startWebhookSink,
  },
  {
    table: MAIL_TABLE,
    placeholder: 'smtp_port',
    value: String,
    start: async (receive: Receiver) => (await import('./mail.js')).startMailSink(receive),
  },
];

const kindsIn = (testCase: Case): typeof KINDS =>
  KINDS.filter(({ placeholder }) => JSON.stringify(testCase).includes(`{${placeholder}}`));

export const usesSinks = (testCase: Case): boolean => kindsIn(testCase).length > 0;

export interface Trap {
  isSprung: boolean;
}

/** The loopback receivers that a case names. What they take is read like rows added to a table. */
export class Sinks {
  readonly #running: RunningSink[] = [];
  #taken: Delta = [];
  #trap: (Trap & { table: string; callsLeft: number; treatment: Treatment }) | undefined;

  async start(testCase: Case, values: Placeholders): Promise<void> {
    for (const { table, placeholder, value, start } of kindsIn(testCase)) {
      const sink = await start((message) => this.#receive(table, message));
      this.#running.push(sink);
      values.set(placeholder, value(sink.port));
    }
  }

  #receive(table: string, message: Row): Treatment['does'] {
    const trap = this.#trap?.table === table && --this.#trap.callsLeft === 0 ? this.#trap : undefined;
    const { does, takes } = trap?.treatment ?? { does: 'accept', takes: true };
    if (trap) trap.isSprung = true;
    if (takes) {
      const added = [...(this.#taken.find((taken) => taken.table === table)?.added ?? []), message];
      this.#taken = [
        ...this.#taken.filter((taken) => taken.table !== table),
        { table, key: [], added, removed: [], changed: [] },
      ];
    }
    return does;
  }

  /** Treats one call from now on differently, counting from 1. */
  setTrap(table: string, call: number, treatment: Treatment): Trap {
    this.#trap = { table, callsLeft: call, treatment, isSprung: false };
    return this.#trap;
  }

  mark(): void {
    this.#taken = [];
  }

  changes(): Delta {
    return this.#taken;
  }

  close(): void {
    for (const sink of this.#running) sink.close();
  }
}
