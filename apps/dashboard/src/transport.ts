import type { Failure, OperationEvent, PageInput, PageOperation, PageOutput } from '@onceover/operations';

/** All that the views need from their host. One that cannot stream never calls `onProgress`. */
export interface Transport {
  call<Name extends PageOperation>(
    name: Name,
    input: PageInput<Name>,
    onProgress?: (event: OperationEvent) => void,
  ): Promise<PageOutput<Name>>;
}

export class CallError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.error.message);
  }
}
