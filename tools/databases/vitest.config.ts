import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

/** The tests that need PostgreSQL and MariaDB. They look at whole servers, so files run one at a time. */
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ['{libs,apps}/*/test/**/*.db-test.ts', 'tools/test/*.db-test.ts'],
    globalSetup: ['tools/databases/global-setup.ts'],
    fileParallelism: false,
  },
});
