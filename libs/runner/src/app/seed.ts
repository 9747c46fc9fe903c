import { cp, readdir, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { locateStore, type Case } from '@onceover/contract';
import { reservePort } from '../host/ports.js';
import type { Scratch } from '../host/scratch.js';
import { usesSinks } from '../sinks/sinks.js';
import { Site } from './site.js';

async function runSetup(site: Site): Promise<void> {
  for (const argv of site.testCase.app.setup) await site.run(argv, 'app.setup');
}

/** Data that names its own folder or port would point every copy at the original. */
async function namesItself({ data, port }: Site): Promise<boolean> {
  for (const entry of await readdir(data, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isSymbolicLink() && (await readlink(path)).includes(data)) return true;
    if (!entry.isFile()) continue;
    const bytes = await readFile(path);
    // Among a database's many numbers, only one that stands in an address is likely to be the port.
    const isDatabase = bytes.toString('latin1', 0, 6) === 'SQLite';
    if (bytes.includes(data) || bytes.includes(isDatabase ? `:${port}` : String(port))) return true;
  }
  return false;
}

async function makeTemplate(testCase: Case, scratch: Scratch): Promise<string | undefined> {
  const { port, release } = await reservePort();
  try {
    const site = new Site(testCase, scratch, port);
    await runSetup(site);
    return (await namesItself(site)) ? undefined : site.data;
  } finally {
    release();
  }
}

/** Gives a function that makes fresh data. Where it is safe, `app.setup` runs once and its result is copied. */
export function seederFor(testCase: Case, scratch: Scratch, isIsolated: boolean): (site: Site) => Promise<void> {
  const mayCopy =
    isIsolated &&
    testCase.app.setup.length > 0 &&
    !usesSinks(testCase) &&
    testCase.state.every((store) => locateStore(store).locator === 'path');
  let template: Promise<string | undefined> | undefined;
  return async (site) => {
    const source = mayCopy ? await (template ??= makeTemplate(testCase, scratch)) : undefined;
    await (source ? cp(source, site.data, { recursive: true, verbatimSymlinks: true }) : runSetup(site));
  };
}
