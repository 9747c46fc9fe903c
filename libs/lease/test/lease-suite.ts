import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import { eventually, LONG, open, question, refusal, reply, speak, start, update } from './fixture.js';

const cursors = async (role, token) =>
  (await role.fence(token, (db) => sql`SELECT reader FROM lease_cursors`.execute(db))).rows;

/** `fresh` gives the location of a new, empty database. */
export function leaseSuite(fresh) {
  describe('leases', () => {
    test('twelve contenders on a new database have one winner', async () => {
      const location = await fresh();
      const roles = await Promise.all(Array.from({ length: 12 }, () => open(location)));
      const tokens = await Promise.all(roles.map((role, index) => role.acquire(`owner ${index}`, LONG)));
      expect(tokens.filter(Boolean)).toEqual([expect.objectContaining({ epoch: 1 })]);
    });

    test('the holder gets its token again, and a namesake does not', async () => {
      const location = await fresh();
      const [one, other] = [await open(location), await open(location)];
      const token = await one.acquire('ada', LONG);
      expect(await one.acquire('ada', 50)).toEqual(token);
      expect(await other.acquire('ada')).toBeUndefined();
      expect(await one.acquire('bob')).toBeUndefined();
    });

    test('roles are independent, and a token opens only its own', async () => {
      const role = await open(await fresh());
      const other = role.coordinator.role('other');
      const token = await role.acquire('ada', LONG);
      expect(await other.acquire('ada', LONG)).toEqual({ role: 'other', owner: 'ada', epoch: 1 });
      await role.report(update('u'));
      await expect(other.publish(token)).rejects.toMatchObject(refusal('fenced'));
      expect((await other.status()).counts.events).toBe(0);
    });

    test.each(['expired', 'released', 'superseded'])('a token that is %s can do nothing', async (how) => {
      const role = await open(await fresh());
      await role.report(update('u'));
      const token = await role.acquire('ada', how === 'released' ? LONG : 50);
      await (how === 'released' ? role.release(token) : sleep(70));
      if (how === 'superseded') expect(await role.acquire('ada', LONG)).toMatchObject({ epoch: 2 });
      await expect(role.renew(token)).rejects.toMatchObject(refusal('fenced'));
      await expect(role.release(token)).rejects.toMatchObject(refusal('fenced'));
      await expect(role.publish(token)).rejects.toMatchObject(refusal('fenced'));
      await expect(role.fence(token, () => expect.unreachable())).rejects.toMatchObject(refusal('fenced'));
      expect((await role.status()).counts).toMatchObject({ publications: 0, refused: 4 });
      expect((await role.audit()).at(-1)).toMatchObject({ action: 'refuse', actor: 'ada', epoch: 1 });
    });

    test("a caller's fenced writes commit or roll back as one, and end with the fence", async () => {
      const role = await open(await fresh());
      const token = await role.acquire('ada', LONG);
      const insert = (db, reader) => sql`INSERT INTO lease_cursors VALUES ('speaker', ${reader}, 1)`.execute(db);
      const failing = async (db) => {
        await insert(db, 'lost');
        throw new RangeError('my own');
      };
      await expect(role.fence(token, failing)).rejects.toThrow(RangeError);
      const { leaked } = await role.fence(token, async (db) => (await insert(db, 'kept'), { leaked: db }));
      await expect(insert(leaked, 'late')).rejects.toMatchObject(refusal('bad_input', /after its fence/));
      expect(await cursors(role, token)).toEqual([{ reader: 'kept' }]);
    });

    test('a hold renews itself, and tells when it is lost', async () => {
      const role = await open(await fresh());
      const hold = await role.hold('ada', 3000);
      await sleep(3200);
      expect(await role.acquire('bob')).toBeUndefined();
      await role.release(hold.token);
      await eventually(() => expect(hold.lost.reason).toMatchObject(refusal('fenced')));
      await hold.release();
    });

    test('closing frees a lease before its time', async () => {
      const location = await fresh();
      const [one, other] = [await open(location), await open(location)];
      await one.acquire('ada', LONG);
      await one.coordinator.close();
      await eventually(async () => expect(await other.acquire('bob')).toMatchObject({ epoch: 2 }));
      await expect(one.status()).rejects.toMatchObject(refusal('unavailable', /closed/));
    });
  });

  describe('speakers', () => {
    test('a killed speaker is replaced within its TTL, and its pending question is not repeated', async () => {
      const location = await fresh();
      const role = await open(location);
      await role.report(question('settled'));
      await role.report(question('open'));
      const first = start('speak', location);
      await first.told('published');
      await role.answer(reply('settled', 'Yes'));
      const standby = speak(role);
      await eventually(() => expect(standby.names()).toEqual(['standby']));
      first.child.kill('SIGKILL');
      await eventually(() =>
        expect(standby.events).toContainEqual(expect.objectContaining({ event: 'acquired', epoch: 2 })),
      );
      await role.report(update('after'));
      await eventually(async () => expect(await role.publications()).toHaveLength(4));
      const published = await role.publications();
      expect(published.map(({ kind }) => kind)).toEqual(['question', 'question', 'answer', 'update']);
      expect(published[3]).toMatchObject({ epoch: 2, knownAnswers: [{ text: 'Yes', question: { id: 'settled' } }] });
      expect((await role.status()).pending).toMatchObject([{ id: 'open' }]);
    });

    test('a paused speaker keeps the role for its TTL', async () => {
      const location = await fresh();
      const first = start('speak', location);
      await first.told('acquired');
      const role = await open(location);
      await pauseOutsideWrite(role, first.child);
      const standby = speak(role);
      await sleep(600);
      await standby.stop();
      expect(standby.names()).toEqual(['standby']);
    });

    test('a paused speaker is replaced once its TTL is over, and refused when it wakes', async () => {
      const location = await fresh();
      const role = await open(location);
      const first = start('speak', location, 1000);
      await first.told('acquired');
      await pauseOutsideWrite(role, first.child);
      await eventually(async () => expect(await role.acquire('bob', LONG)).toBeDefined());
      await role.report(update('u'));
      first.child.kill('SIGCONT');
      await first.told('fenced');
      await first.told('standby');
      expect(await role.publications()).toEqual([]);
    });

    test('the status lists living standbys, and an operator can hand the role to one', async () => {
      const location = await fresh();
      const role = await open(location);
      const first = speak(role, { name: 'ada' });
      await eventually(() => expect(first.names()).toEqual(['acquired']));
      const [, heir, doomed] = [speak(role, { name: 'bo' }), speak(role, { name: 'cy' }), start('speak', location)];
      const standbys = async () => (await role.status()).standbys.map((owner) => owner.split(':')[0]);
      await eventually(async () => expect(await standbys()).toEqual(['bo', 'cy', 'other']));
      doomed.child.kill('SIGKILL');
      await eventually(async () => expect(await standbys()).toEqual(['bo', 'cy']));
      await expect(role.handOver('other')).rejects.toMatchObject(refusal('not_found', /ada:.*bo:.*cy:/));
      expect([await role.handOver('cy'), await role.handOver('cy')]).toMatchObject([{ epoch: 2 }, { epoch: 2 }]);
      await eventually(() => expect(heir.events.at(-1)).toMatchObject({ event: 'acquired', epoch: 2 }));
      await eventually(() => expect(first.names()).toEqual(['acquired', 'fenced', 'standby']));
    });

    test('a lease that was taken for work of its own is not handed over', async () => {
      const role = await open(await fresh());
      await role.acquire('job', LONG);
      const standby = speak(role);
      await eventually(() => expect(standby.names()).toEqual(['standby']));
      await expect(role.handOver('here')).rejects.toMatchObject(refusal('conflict'));
    });

    test('a crash inside a transaction leaves nothing of it', async () => {
      const location = await fresh();
      const role = await open(location);
      await start('crash', location).told('inside');
      const token = await eventually(async () => (await role.acquire('bob', LONG)) ?? expect.fail('Still held.'));
      expect(await cursors(role, token)).toEqual([]);
    });

    test('a speaker that stops, or whose agent is unwell, hands the role on', async () => {
      const role = await open(await fresh());
      let isWell = true;
      const first = speak(role, { isHealthy: () => isWell });
      await eventually(() => expect(first.names()).toEqual(['acquired']));
      const second = speak(role);
      isWell = false;
      await eventually(() => expect(second.names()).toContain('acquired'));
      expect(first.names()).toEqual(['acquired', 'released']);
      isWell = true;
      await second.stop();
      await eventually(() => expect(first.events.at(-1)).toMatchObject({ event: 'acquired', epoch: 3 }));
    });
  });
}

async function pauseOutsideWrite(role, child) {
  const other = role.coordinator.role('pause');
  await other.fence(await other.acquire('test', LONG), async () => {
    child.kill('SIGSTOP');
    await sleep(100);
  });
}
