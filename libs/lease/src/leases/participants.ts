import { LeaseError } from '../lease-error.js';
import type { Scope } from '../scope.js';
import type { Token } from '../shapes.js';
import type { Tables } from '../tables.js';
import { grant } from './leases.js';
import { heldFor } from './liveness.js';

type Participant = Tables['lease_participants'];

/** Those who run the speaker's loop for this role, apart from any that have died. */
export async function livingParticipants({ db, state, isPresent }: Scope): Promise<Participant[]> {
  const listed = db.selectFrom('lease_participants').selectAll().where('role', '=', state.role).orderBy('owner');
  const living: Participant[] = [];
  for (const participant of await listed.execute()) if (await isPresent(participant.presence)) living.push(participant);
  return living;
}

/** Takes one participant off the list, and with it the dead. */
export async function leave(scope: Scope, owner: string): Promise<void> {
  const staying = (await livingParticipants(scope)).map((one) => one.owner).filter((other) => other !== owner);
  await scope.db
    .deleteFrom('lease_participants')
    .where('role', '=', scope.state.role)
    .$if(staying.length > 0, (query) => query.where('owner', 'not in', staying))
    .execute();
}

export async function enrol(scope: Scope, participant: Omit<Participant, 'role'>): Promise<void> {
  await leave(scope, participant.owner);
  await scope.db
    .insertInto('lease_participants')
    .values({ role: scope.state.role, ...participant })
    .execute();
}

/** Gives the next epoch straight to a standby, so that no other can step in between. */
export async function handOver(scope: Scope, to: string): Promise<Token> {
  const { state } = scope;
  const participants = await livingParticipants(scope);
  const named = participants.filter(({ name, owner }) => to === name || to === owner);
  const [heir] = named;
  if (!heir || named.length > 1) {
    const choices = participants.map(({ owner }) => owner).join(', ') || 'nobody takes part';
    const cause = heir ? `Several participants are called "${to}".` : `No participant is called "${to}".`;
    throw new LeaseError(heir ? 'bad_input' : 'not_found', `${cause} Choose from: ${choices}.`);
  }
  const holder = (await heldFor(scope)) > 0 ? state.owner : undefined;
  if (holder !== undefined && !participants.some(({ owner }) => owner === holder))
    throw new LeaseError('conflict', `${holder} holds "${state.role}" for work of its own. Wait for its release.`);
  if (holder !== heir.owner) await grant(scope, heir.owner, heir.presence, heir.ttl);
  return { role: state.role, owner: state.owner, epoch: state.epoch };
}
