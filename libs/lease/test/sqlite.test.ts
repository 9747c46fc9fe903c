import { readdirSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { openCoordinator } from '../src/index.js';
import { eventually, LONG, open, refusal, speak, start, temporaryFile, update } from './fixture.js';
import { leaseSuite } from './lease-suite.js';
import { recordSuite } from './record-suite.js';

leaseSuite(temporaryFile);
recordSuite(temporaryFile);

describe('SQLite', () => {
  test('a reboot voids the lease and keeps the record', async () => {
    let boot = 'first';
    const role = await open(temporaryFile(), { clock: () => ({ boot, ms: 0 }) });
    const token = await role.acquire('ada', LONG);
    await role.report(update('u'));
    boot = 'second';
    await expect(role.publish(token)).rejects.toMatchObject(refusal('fenced'));
    expect(await role.publish(await role.acquire('bob'))).toEqual({ count: 1, through: 1 });
  });

  test('a change of date moves no lease', async () => {
    const role = await open(temporaryFile());
    const token = await role.acquire('ada', LONG);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 86_400_000 });
    const rival = await role.acquire('bob').finally(() => vi.useRealTimers());
    expect(rival).toBeUndefined();
    await role.renew(token);
  });

  test('a lease that runs out in the middle of publishing publishes nothing', async () => {
    let [ms, step] = [0, 0];
    const role = await open(temporaryFile(), { clock: () => ({ boot: 'boot', ms: (ms += step) }) });
    const token = await role.acquire('ada', 100);
    await role.report(update('u'));
    step = 60;
    await expect(role.publish(token)).rejects.toMatchObject(refusal('fenced'));
    expect(await role.publications()).toEqual([]);
  });

  test('without its file, nothing is acknowledged or published, and the speaker says so', async () => {
    const file = temporaryFile();
    const role = await open(file);
    const speaker = speak(role);
    await eventually(() => expect(speaker.names()).toEqual(['acquired']));
    renameSync(file, `${file}.away`);
    await expect(role.report(update('u'))).rejects.toMatchObject(refusal('unavailable', /removed or replaced/));
    await eventually(() => expect(speaker.names()).toEqual(['acquired', 'error']));
    renameSync(`${file}.away`, file);
    await role.report(update('u'));
    await eventually(() => expect(speaker.names()).toContain('recovered'));
    await eventually(async () => expect(await role.publications()).toHaveLength(1));
  });

  test('a process frozen inside a write holds up writers, who say so, and not readers', async () => {
    const file = temporaryFile();
    const role = await open(file);
    const frozen = start('freeze', file);
    await frozen.told('inside');
    expect((await role.status()).lease).toMatchObject({ owner: 'other' });
    await expect(role.report(update('u'))).rejects.toMatchObject(refusal('unavailable', /stuck inside a write/));
    frozen.child.kill('SIGKILL');
    expect(await role.report(update('u'))).toMatchObject({ duplicate: false });
  });

  test('a link to the file shares its leases, files are private, and old locks are swept', async () => {
    const file = temporaryFile();
    for (const owner of ['one', 'two', 'three']) {
      const role = await open(file);
      await role.release(await role.acquire(owner));
      await role.coordinator.close();
    }
    await (await open(file)).acquire('ada', LONG);
    symlinkSync(file, `${file}.link`);
    expect(readdirSync(`${file}-peers`).filter((name) => name.endsWith('.lock'))).toHaveLength(1);
    expect(await (await open(`${file}.link`)).acquire('bob')).toBeUndefined();
    expect([file, `${file}-peers`].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  });

  test('a foreign file, another kind of URL and a bad TTL are refused', async () => {
    const file = temporaryFile();
    await expect((await open(file)).acquire('ada', 49)).rejects.toMatchObject(refusal('bad_input', /50 to 60000/));
    writeFileSync(`${file}.txt`, 'Not a database, but long enough to be taken for the start of one.');
    await expect(openCoordinator(`${file}.txt`)).rejects.toMatchObject(refusal('unavailable', /left alone/));
    for (const location of ['mysql://127.0.0.1/x', 'postgres:/127.0.0.1/x', 'host=127.0.0.1 dbname=x', ':memory:', ''])
      await expect(openCoordinator(location)).rejects.toMatchObject(refusal('bad_input'));
  });
});
