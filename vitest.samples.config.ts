import { defineConfig } from 'vitest/config';
import usual from './vitest.config.js';

/** The checks that read outside sample files, from `../shared`. */
export default defineConfig({ ...usual, test: { ...usual.test, include: ['{libs,apps}/*/test/**/*.sample-test.ts'] } });
