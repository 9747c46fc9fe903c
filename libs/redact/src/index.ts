export { createRedactor, type Redactor, type RedactorOptions } from './create-redactor.js';
export { MASK, NUMBER_MARK } from './masks.js';
export { isSecretName } from './secret-names.js';
export { issuesSecrets } from './likely-secrets.js';
