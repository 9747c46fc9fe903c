import { defineConfig } from 'tsup';

export default defineConfig({
  entry: { checkout: 'src/checkout.ts', booking: 'src/booking.ts', corpus: 'src/corpus/main.ts' },
  format: 'esm',
  target: 'node20',
  splitting: false,
  removeNodeProtocol: false,
  clean: true,
  silent: true,
});
