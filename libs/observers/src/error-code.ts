export const codeOf = (error: unknown): string => (error as { code?: string }).code ?? '';
