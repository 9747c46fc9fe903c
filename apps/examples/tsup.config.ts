import { defineConfig } from 'tsup';

export default defineConfig({
  entry: ['src/checkout.ts', 'src/booking.ts'],
  format: 'esm',
  target: 'node20',
  splitting: false,
  removeNodeProtocol: false,
  clean: true,
  silent: true,
});
