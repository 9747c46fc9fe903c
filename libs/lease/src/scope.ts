import type { Backend, Transaction } from './backend.js';
import { pick, prepared } from './prepared.js';
import type { RoleRow } from './tables.js';

/** A transaction on one role. Changes to `state` are saved with it. */
export interface Scope extends Transaction {
  state: RoleRow;
}

const BLANK: Omit<RoleRow, 'role'> = {
  ...{ owner: '', epoch: 0, boot: '', presence: '', expires: 0 },
  ...{ events: 0, spoken: 0, publications: 0, pending: 0, answers: 0, refused: 0, audits: 0, audit_head: '' },
};
const CHANGING = Object.keys(BLANK) as (keyof typeof BLANK)[];

const selectRole = prepared((db, { role }: { role: string }) =>
  db.selectFrom('lease_roles').selectAll().where('role', '=', role),
);

const saveRole = prepared((db, row: RoleRow) =>
  db
    .insertInto('lease_roles')
    .values(pick(row, ['role', ...CHANGING]))
    .onConflict((conflict) => conflict.column('role').doUpdateSet(pick(row, CHANGING))),
);

export class RoleStore {
  constructor(
    readonly backend: Backend,
    readonly role: string,
  ) {}

  read<Result>(work: (scope: Scope) => Promise<Result>): Promise<Result> {
    return this.backend.read(async (transaction) => work({ ...transaction, state: await this.#load(transaction) }));
  }

  write<Result>(work: (scope: Scope) => Promise<Result>): Promise<Result> {
    return this.backend.write(async (transaction) => {
      const before = await this.#load(transaction);
      const state = { ...before };
      const result = await work({ ...transaction, state });
      if (CHANGING.some((column) => state[column] !== before[column])) await saveRole(transaction, state);
      return result;
    });
  }

  async #load(transaction: Transaction): Promise<RoleRow> {
    const [row] = await selectRole(transaction, { role: this.role });
    return row ?? { role: this.role, ...BLANK };
  }
}
