// A process that opens a store and saves a row whenever its parent says so.
import { openStore, type StoreOptions } from '../src/index.js';

process.on('message', ({ path, options }: { path: string; options: StoreOptions }) => {
  try {
    openStore(path, options).exec('INSERT INTO runs DEFAULT VALUES').close();
    process.send?.('saved');
  } catch (error) {
    process.send?.(String(error));
  }
});
process.send?.('ready');
