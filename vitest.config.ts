import { defineConfig } from 'vitest/config';

export default defineConfig({
  ssr: { resolve: { conditions: ['@onceover/source'] } },
  test: {
    include: ['{libs,apps}/*/test/**/*.test.ts', 'tools/test/*.test.ts'],
    testTimeout: 90_000,
    hookTimeout: 60_000,
  },
});
