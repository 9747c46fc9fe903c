export { createRedactor, type Redactor, type RedactorOptions } from './create-redactor.js';
export { isSecretName } from './secret-names.js';
