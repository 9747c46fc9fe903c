import type { OperationName, OutputOf } from '@onceover/operations';

/** How the output of some operations reads at a terminal. */
export type Renderers = { [Name in OperationName]?: (output: OutputOf<Name>) => string };
