import { Kysely, sql } from 'kysely';
import { codeOf } from '../error-code.js';
import type { Server, Sql } from './server.js';

/** One session on a server, opened on first use. Statements share its transaction and its locks. */
export class Connection {
  readonly #database: Kysely<unknown>;

  constructor(readonly server: Server) {
    this.#database = new Kysely({ dialect: server.dialect.pool(server.url) });
  }

  async run<Result = Record<string, unknown>>(statement: Sql<Result> | string): Promise<Result[]> {
    const query = typeof statement === 'string' ? sql.raw<Result>(statement) : statement;
    return (await query.execute(this.#database)).rows;
  }

  textOf(statement: Sql): string {
    return statement.compile(this.#database).sql;
  }

  /** A session that has already gone counts as ended. */
  async terminate(ids: number[]): Promise<void> {
    for (const id of ids) {
      await this.run(this.server.dialect.terminate(id)).catch((error: unknown) => {
        if (this.server.dialect.problemOf(codeOf(error)) !== 'no_session') throw error;
      });
    }
  }

  close(): Promise<void> {
    return this.#database.destroy().catch(() => {});
  }
}
