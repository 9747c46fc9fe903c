import type { Kysely } from 'kysely';
import { appendAudit } from '../audit.js';
import { isFenced, LeaseError } from '../lease-error.js';
import type { RoleStore, Scope } from '../scope.js';
import type { Token } from '../shapes.js';
import { heldFor } from './liveness.js';
import { requireToken } from './require-token.js';

/** Whoever has the role after an attempt to take it. */
export interface Holder {
  token: Token;
  isUs: boolean;
  presence: string;
  leftMs: number;
}

export async function contend(store: RoleStore, owner: string, ttlMs: number): Promise<Holder> {
  const presence = await store.backend.presence();
  const holder = ({ state }: Scope, leftMs: number): Holder => ({
    token: { role: state.role, owner: state.owner, epoch: state.epoch },
    // Another process that uses the same name is still another process.
    isUs: state.owner === owner && state.presence === presence,
    presence: state.presence,
    leftMs,
  });
  const incumbent = async (scope: Scope): Promise<Holder | undefined> => {
    const leftMs = await heldFor(scope);
    return leftMs > 0 ? holder(scope, leftMs) : undefined;
  };
  const take = async (scope: Scope): Promise<Holder> => {
    await grant(scope, owner, presence, ttlMs);
    return holder(scope, ttlMs);
  };
  return (await store.read(incumbent)) ?? store.write(async (scope) => (await incumbent(scope)) ?? take(scope));
}

export async function grant(scope: Scope, owner: string, presence: string, ttlMs: number): Promise<void> {
  Object.assign(scope.state, { owner, epoch: scope.state.epoch + 1 });
  await extend(scope, presence, ttlMs);
  await appendAudit(scope, 'acquire', scope.state);
  scope.ring('lease');
}

async function extend({ state, now }: Scope, presence: string, ttlMs: number): Promise<void> {
  const { boot, ms } = await now();
  Object.assign(state, { presence, boot, expires: ms + ttlMs });
}

/** Runs a write behind the token check. A refusal is audited. */
export async function fenced<Result>(
  store: RoleStore,
  token: Token,
  work: (scope: Scope) => Promise<Result>,
): Promise<Result> {
  try {
    return await store.write(async (scope) => {
      await requireToken(scope, token);
      return work(scope);
    });
  } catch (error) {
    // The caller must hear that it is fenced, even if the note of it cannot be written.
    if (isFenced(error)) await store.write((scope) => noteRefusal(scope, token)).catch(() => {});
    throw error;
  }
}

function noteRefusal(scope: Scope, token: Token): Promise<void> {
  scope.state.refused++;
  return appendAudit(scope, 'refuse', token);
}

export async function renew(store: RoleStore, token: Token, ttlMs: number): Promise<void> {
  const presence = await store.backend.presence();
  await fenced(store, token, (scope) => extend(scope, presence, ttlMs));
}

export const release = (store: RoleStore, token: Token): Promise<void> =>
  fenced(store, token, async (scope) => {
    Object.assign(scope.state, { presence: '', expires: 0 });
    await appendAudit(scope, 'release', token);
    scope.ring('lease');
  });

export const fence = <Result, Schema>(
  store: RoleStore,
  token: Token,
  work: (db: Kysely<Schema>) => Result | Promise<Result>,
): Promise<Result> =>
  fenced(store, token, async ({ db }) => {
    let isOver = false;
    const guarded = db.withPlugin({
      transformQuery({ node }) {
        if (isOver) throw new LeaseError('bad_input', 'This query came after its fence had ended. Await it inside.');
        return node;
      },
      transformResult: async ({ result }) => result,
    });
    try {
      return await work(guarded as unknown as Kysely<Schema>);
    } finally {
      isOver = true;
    }
  });
