import { caseJsonSchema } from '@onceover/contract';

export const handle = (): Promise<object> => caseJsonSchema();
