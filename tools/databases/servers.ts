// Starts PostgreSQL and MariaDB on loopback, on temporary data, for the length of one test run or benchmark.
import { execFile, execFileSync, spawn, type SpawnOptions } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { isRoot, mariadbProgram, postgresPrograms } from './programs.js';

/** An administrator's URL for each server. */
export interface ServerUrls {
  postgres: string;
  mysql: string;
}

const run = promisify(execFile);
const password = randomBytes(12).toString('hex');
const stops: (() => Promise<unknown>)[] = [];

/** Neither server runs as root. */
const idOfNobody = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
const user = isRoot ? { uid: idOfNobody('-u'), gid: idOfNobody('-g') } : undefined;

function ownFolder(path: string): SpawnOptions & { cwd: string } {
  mkdirSync(path, { mode: 0o700 });
  if (user) chownSync(path, user.uid, user.gid);
  return { ...user, cwd: path, env: { PATH: process.env.PATH, LC_ALL: 'C.UTF-8' } };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** `setpriv` has the kernel send `stop` if this process dies first. */
function serve(argv: string[], options: SpawnOptions, ready: string, stop: NodeJS.Signals): Promise<void> {
  const child = spawn('setpriv', ['--pdeathsig', stop, ...argv], { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  stops.push(async () => child.kill(stop) && once(child, 'exit'));
  let log = '';
  return new Promise((resolve, reject) => {
    child.stderr.on('data', (chunk) => log.includes(ready) || ((log += chunk).includes(ready) && resolve()));
    child.on('error', reject).on('exit', () => reject(new Error(`${argv[0]} did not start:\n${log}`)));
  });
}

async function startPostgres(programs: string, folder: string): Promise<string> {
  const options = ownFolder(folder);
  writeFileSync(join(folder, 'password'), password);
  const account = ['--username=tester', '--pwfile=password', '--auth=scram-sha-256'];
  await run(join(programs, 'initdb'), ['--pgdata=data', '--no-sync', ...account], options);
  const port = await freePort();
  const settings = [`--port=${port}`, '--listen_addresses=127.0.0.1', '--unix_socket_directories=', '--fsync=off'];
  await serve([join(programs, 'postgres'), '-D', 'data', ...settings], options, 'ready to accept', 'SIGQUIT');
  return `postgres://tester:${password}@127.0.0.1:${port}/postgres`;
}

async function startMariadb(program: string, folder: string): Promise<string> {
  const options = ownFolder(folder);
  const shared = ['--no-defaults', `--datadir=${folder}/data`, '--innodb-log-file-size=16M', '--skip-name-resolve'];
  await run('mariadb-install-db', [...shared, '--skip-test-db'], options);
  const account = `GRANT ALL ON *.* TO tester@'127.0.0.1' IDENTIFIED BY '${password}' WITH GRANT OPTION;\n`;
  writeFileSync(join(folder, 'account.sql'), account);
  const port = await freePort();
  const settings = [
    `--port=${port}`,
    '--bind-address=127.0.0.1',
    `--socket=${folder}/socket`,
    `--init-file=${folder}/account.sql`,
    '--character-set-server=utf8mb4',
    '--innodb-flush-log-at-trx-commit=2',
  ];
  await serve([program, ...shared, ...settings], options, 'ready for connections', 'SIGKILL');
  return `mysql://tester:${password}@127.0.0.1:${port}`;
}

export async function startServers(): Promise<{ urls: ServerUrls; stop(): Promise<void> }> {
  const programs = { postgres: postgresPrograms(), mariadb: mariadbProgram() };
  const folder = mkdtempSync(join(tmpdir(), 'onceover-databases-'));
  chmodSync(folder, 0o711);
  const stopServers = async (): Promise<void> => {
    await Promise.all(stops.splice(0).map((stop) => stop()));
    rmSync(folder, { recursive: true, force: true });
  };
  const starts = [
    startPostgres(programs.postgres, join(folder, 'postgres')),
    startMariadb(programs.mariadb, join(folder, 'mariadb')),
  ] as const;
  try {
    const [postgres, mysql] = await Promise.all(starts);
    return { urls: { postgres, mysql }, stop: stopServers };
  } catch (error) {
    await Promise.allSettled(starts);
    await stopServers();
    throw error;
  }
}
