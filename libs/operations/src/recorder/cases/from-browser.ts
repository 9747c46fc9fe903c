import { randomUUID } from 'node:crypto';
import { join, relative, resolve } from 'node:path';
import { OnceoverError, parseCase } from '@onceover/contract';
import { createRedactor } from '@onceover/redact';
import { App, reservePort, Scratch, Site } from '@onceover/runner';
import type { Context } from '../../operation.js';
import { browserJourney } from './browser-journey.js';
import type { CaseFile } from './case-file.js';
import { databasesWritten } from './find-databases.js';
import type { Journey, Variables } from './journey.js';
import { Uploads } from './uploads.js';
import { watchBrowser, type Window } from './watch-browser.js';

async function start(site: Site): Promise<App> {
  const app = new App(site);
  try {
    for (const argv of site.testCase.app.setup) await site.run(argv, 'app.setup');
    await app.start();
    await app.reset();
    return app;
  } catch (error) {
    if (!(error instanceof OnceoverError)) throw error;
    const log = createRedactor({ secrets: [...site.values.secrets] }).text(site.log.lines.join('\n'));
    throw new OnceoverError(error.code, `${error.message}\n${log}`.trim());
  }
}

/** Starts the case's app, and makes a journey of what the user does in it. A case with no state gets the databases that changed. */
export async function fromBrowser(
  file: CaseFile,
  window: Window,
  variables: Variables,
  context: Context,
): Promise<Journey> {
  // Only `app` is needed so far, and the rest is what makes a case valid.
  const testCase = parseCase(
    { app: file.input.app, state: { http: '/' }, journey: [{ goto: '/' }] },
    { folder: file.folder },
  );
  const reservation = await reservePort();
  const scratch = new Scratch();
  try {
    const site = new Site(testCase, scratch, testCase.app.port ?? reservation.port);
    site.values.set('intent', randomUUID());
    const app = await start(site);
    const since = Date.now();
    const uploads = new Uploads(file.path);
    const journey = browserJourney(await watchBrowser(app.origin, window, scratch, context), variables, uploads);
    const missing = await uploads.save();
    if (missing.length > 0)
      file.set('setup_required', `Copy what you uploaded to ${missing.join(' and ')}, and remove this line.`);
    if (!file.input.state) {
      const own = (await databasesWritten(site.data, since)).map((path) => join('{data}', relative(site.data, path)));
      const shared = (await databasesWritten(resolve(file.folder, site.values.fill(testCase.app.cwd)), since))
        .filter((path) => !path.startsWith(scratch.path))
        .map((path) => relative(file.folder, path));
      if (own.length + shared.length > 0)
        file.set(
          'state',
          [...own, ...shared].map((sqlite) => ({ sqlite })),
        );
    }
    return journey;
  } finally {
    scratch.close();
    reservation.release();
  }
}
