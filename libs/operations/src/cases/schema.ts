import { caseJsonSchema } from '@onceover/contract';

export const handle = async (): Promise<object> => caseJsonSchema();
