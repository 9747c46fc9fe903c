import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { createScratchDatabase, observeServer } from '../src/index.js';
import { connect, databaseNames, KINDS, markedDatabase } from './server-fixture.js';

describe.each(KINDS)('%s', (kind) => {
  const url = inject('servers')[kind];
  const changed = (parts) => Object.assign(new URL(url), parts).href;

  test('drop removes the database, even in the middle of a transaction and a gate', async () => {
    const before = await databaseNames(kind);
    const scratch = await markedDatabase(kind, 'CREATE TABLE a (n int); CREATE TABLE b (n int)');
    await scratch.app.run('BEGIN; INSERT INTO a VALUES (1)');
    await scratch.observer.gates.holdAt('b');
    expect(await databaseNames(kind)).toContain(scratch.name);
    await scratch.drop();
    await scratch.drop();
    expect(await databaseNames(kind)).toEqual(before);
  });

  test("a killed run's database is dropped by the next run; a live run's and a lookalike stay", async () => {
    const script = `import { createScratchDatabase } from '../src/index.ts';
      process.send((await createScratchDatabase(JSON.parse(process.env.SERVER))).name);`;
    const child = spawn(
      process.execPath,
      ['--import=tsx', '--conditions=@onceover/source', '--input-type=module', '-e', script],
      {
        cwd: import.meta.dirname,
        env: { ...process.env, SERVER: JSON.stringify({ kind, url }) },
        stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
      },
    );
    onTestFinished(() => void child.kill('SIGKILL'));
    const [name] = await once(child, 'message');
    const lookalikes = [`${name}_copy`, 'onceover_0123456789abcdef_01234567'];
    const admin = await connect(kind);
    for (const lookalike of lookalikes) await admin.run(`CREATE DATABASE ${lookalike}`);
    const afterNextRun = async () => {
      await (await createScratchDatabase({ kind, url })).drop();
      return databaseNames(kind);
    };

    expect(await afterNextRun()).toContain(name);
    child.kill('SIGKILL');
    await expect.poll(afterNextRun, { timeout: 30_000 }).not.toContain(name);
    for (const lookalike of lookalikes) await admin.run(`DROP DATABASE ${lookalike}`);
  });

  test("runs that start together keep each other's databases", async () => {
    const all = await Promise.all([1, 2, 3, 4].map(() => markedDatabase(kind, 'CREATE TABLE a (n int)')));
    expect(await databaseNames(kind)).toEqual(expect.arrayContaining(all.map(({ name }) => name)));
  });

  test('the right that the error names is all that a user needs', async () => {
    const admin = await connect(kind);
    const limited = { kind, url: changed({ username: 'limited', password: 'p%40ss%2Fword' }) };
    await admin.run(`CREATE USER limited ${kind === 'mysql' ? 'IDENTIFIED BY' : 'PASSWORD'} 'p@ss/word'`);
    const { message } = await createScratchDatabase(limited).catch((error) => error);
    await admin.run(/, with (.*)\.$/.exec(message)![1]!.replace('name', 'limited'));

    const scratch = await createScratchDatabase(limited);
    const app = await connect(kind, scratch.url);
    await app.run('CREATE TABLE a (n int)');
    const gate = await scratch.observer.gates.holdAt('a');
    const outcome = app.run('INSERT INTO a VALUES (1)').catch(() => 'ended');
    await expect.poll(() => gate.parked(), { timeout: 30_000 }).toBe(1);
    await gate.release();
    expect(await outcome).toBe('ended');
    expect(await scratch.observer.changes()).toEqual([]);
    await scratch.drop();
    await admin.run('DROP USER limited');
  });

  test('failures name their mend and never the password', async () => {
    const vacated = createServer().listen(0, '127.0.0.1');
    await once(vacated, 'listening');
    const { port } = vacated.address();
    await once(vacated.close(), 'close');
    const missing = observeServer({ kind, url: changed({ pathname: '/missing' }) });
    onTestFinished(() => missing.close());
    for (const [attempt, mend] of [
      [() => createScratchDatabase({ kind, url: changed({ port }) }), 'Check that the server is running'],
      [
        () => createScratchDatabase({ kind, url: changed({ password: 'hunter2' }) }),
        'Check the user name and password',
      ],
      [() => missing.mark(), 'the name of an existing database'],
    ]) {
      const error = await attempt().catch((failure) => failure);
      expect(error).toMatchObject({ code: 'store_unreadable', message: expect.stringContaining(mend) });
      expect(error.stack).not.toMatch(new RegExp(`hunter2|${new URL(url).password}`));
    }
  });
});
