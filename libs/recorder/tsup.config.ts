import { defineConfig } from 'tsup';
import library from '../../tools/build/library.js';

export default defineConfig({
  ...library,
  entry: { index: 'src/index.ts', recording: 'src/recording.ts', 'scribe.worker': 'src/recording/scribe.worker.ts' },
});
