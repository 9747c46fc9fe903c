import { join } from 'node:path';
import { OnceoverError } from '@onceover/contract';
import { LeaseError, openCoordinator, type Coordinator, type Role } from '@onceover/lease';
import { homeFolder } from '../home.js';
import type { Context } from '../operation.js';

export interface Place {
  db?: string;
  role: string;
}

function locate(db: string | undefined, { caller }: Context): string {
  if (db !== undefined && caller !== 'person')
    throw new OnceoverError('forbidden', `A ${caller} may not choose the database. Leave out "db".`);
  return db ?? (process.env.ONCEOVER_LEASE_DB || join(homeFolder(), 'lease.db'));
}

export async function withRole<Result>(
  { db, role }: Place,
  context: Context,
  work: (role: Role) => Promise<Result>,
): Promise<Result> {
  let coordinator: Coordinator | undefined;
  try {
    coordinator = await openCoordinator(locate(db, context), { cwd: context.cwd });
    return await work(coordinator.role(role));
  } catch (error) {
    throw error instanceof LeaseError ? new OnceoverError(error.code, error.message) : error;
  } finally {
    await coordinator?.close();
  }
}
