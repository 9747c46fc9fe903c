import { messageOf } from '@onceover/contract';
import type { OperationEvent } from '../operation.js';
import type { Call, Toolbox } from './toolbox.js';

/** This process's part in the lease. */
export class Speaker {
  #part: { stopping: AbortController; ended: Promise<unknown> } | undefined;

  get takesPart(): boolean {
    return this.#part !== undefined;
  }

  /** Answers once it is known who speaks. */
  join(toolbox: Toolbox, call: Call): Promise<string> {
    if (this.#part) return Promise.resolve('This Hermes already takes part.');
    return new Promise((resolve) => {
      const stopping = new AbortController();
      const emit = (event: OperationEvent): void => {
        if (event.event === 'acquired') resolve(`${call.name} is now the speaker, in epoch ${event.epoch}.`);
        if (event.event === 'standby') resolve(`${call.name} stands by. ${event.speaker} is the speaker.`);
        if (event.event === 'error') resolve(`${call.name} keeps trying to take part: ${event.message}`);
      };
      const ended = toolbox
        .operate('lease.run', { name: call.name }, call, { caller: 'person', signal: stopping.signal, emit })
        .then(() => 'This Hermes has left.', messageOf)
        .then(resolve)
        .finally(() => (this.#part = undefined));
      this.#part = { stopping, ended };
    });
  }

  async leave(): Promise<string> {
    if (!this.#part) return 'This Hermes was not taking part.';
    this.#part.stopping.abort();
    await this.#part.ended;
    return 'This Hermes has left.';
  }
}
