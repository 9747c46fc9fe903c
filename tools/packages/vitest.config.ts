import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tools/packages/*.test.ts'],
    maxConcurrency: 2,
    testTimeout: 300_000,
    // Long enough to compile SQLite, should the clone's binary not fit.
    hookTimeout: 600_000,
  },
});
