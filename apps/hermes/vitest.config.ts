import { defineConfig } from 'vitest/config';

/** Checks against a real Hermes, whose program HERMES_COMMAND names. */
export default defineConfig({
  ssr: { resolve: { conditions: ['@onceover/source'] } },
  test: { include: ['apps/hermes/test/*.real-test.ts'], testTimeout: 600_000, hookTimeout: 60_000 },
});
