export { createRedactor, type Redactor, type RedactorOptions } from './create-redactor.js';
export { MASK } from './masks.js';
export { isSecretName } from './secret-names.js';
