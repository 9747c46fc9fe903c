import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, chownSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { reservePort, type Scratch } from '@onceover/runner';
import { isRoot, postgresPrograms } from '../databases/programs.js';

export interface OwnPostgres {
  url: string;
  /** Stops the server as a crash would, with no checkpoint, and starts it again. */
  restart(): Promise<void>;
  stop(): Promise<void>;
}

/** A durable server of our own on loopback. The one that tests share runs without fsync, and must stay up. */
export async function ownPostgres(scratch: Scratch): Promise<OwnPostgres> {
  const programs = postgresPrograms();
  const [cwd, { port, release }, password] = [scratch.folder('postgres'), await reservePort(), randomUUID()];
  const [uid, gid] = isRoot ? ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody']))) : [];
  if (isRoot) {
    chmodSync(scratch.path, 0o711);
    chownSync(cwd, uid!, gid!);
  }
  const options = { cwd, uid, gid, env: { LC_ALL: 'C' } };
  writeFileSync(join(cwd, 'password'), password);
  execFileSync(join(programs, 'initdb'), '-D data -N -E UTF8 -U lease -A md5 --pwfile password'.split(' '), options);

  async function start(): Promise<() => Promise<void>> {
    const flags = ['-D', 'data', '-h', '127.0.0.1', '-p', `${port}`, '-k', ''];
    const server = spawn(join(programs, 'postgres'), flags, { ...options, detached: true });
    const exit = once(server, 'exit');
    scratch.adopt(server.pid!);
    await new Promise((resolve, reject) => {
      createInterface(server.stderr).on('line', (line) => line.includes('ready to accept') && resolve(line));
      void exit.then(() => reject(new Error('PostgreSQL did not start.')));
    });
    return async () => {
      server.kill('SIGQUIT');
      await exit;
      scratch.release(server.pid!);
    };
  }

  let stop = await start();
  return {
    url: `postgres://lease:${password}@127.0.0.1:${port}/postgres`,
    restart: async () => void (stop = await stop().then(start)),
    stop: () => stop().finally(release),
  };
}
