import type { Failure, PageInput, PageOperation, PageOutput, Reply } from '@onceover/operations';

/** All that the views need from their host. */
export interface Transport {
  call<Name extends PageOperation>(name: Name, input: PageInput<Name>): Promise<PageOutput<Name>>;
  /** Where this is false, the views offer no way to start a run. */
  startsApps: boolean;
}

export class CallError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.error.message);
  }
}

interface Line {
  send(name: PageOperation, input: object): Promise<Reply>;
  /** What to tell the user when `send` rejects. */
  unreachable(error: Error): string;
  startsApps: boolean;
}

export const transportOver = ({ send, unreachable, startsApps }: Line): Transport => ({
  startsApps,
  async call(name, input) {
    const reply = await send(name, input).catch((error: Error): Reply => ({
      error: { code: 'unreachable', message: unreachable(error) },
    }));
    if ('error' in reply) throw new CallError(reply);
    return reply.output as never;
  },
});
