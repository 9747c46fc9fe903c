import { defineConfig } from 'vite';

/** The server reads one flat folder. */
export default defineConfig({ logLevel: 'warn', build: { assetsDir: '', modulePreload: { polyfill: false } } });
