import { execSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

const POSTGRES_HOME = '/usr/lib/postgresql';
const MARIADB = '/usr/sbin/mariadbd';

export const isRoot = process.getuid?.() === 0;

function postgresFolder(): string | undefined {
  const versions = existsSync(POSTGRES_HOME)
    ? readdirSync(POSTGRES_HOME).sort((one, other) => Number(other) - Number(one))
    : [];
  return versions
    .map((version) => join(POSTGRES_HOME, version, 'bin'))
    .find((folder) => existsSync(join(folder, 'initdb')));
}

function apt(packages: string): void {
  const sudo = isRoot ? '' : 'sudo -n ';
  const command = `${sudo}env DEBIAN_FRONTEND=noninteractive apt-get -qq`;
  console.error(`[databases] Installing ${packages} with apt.`);
  try {
    execSync(`${command} update && ${command} install -y --no-install-recommends ${packages}`, {
      stdio: ['ignore', 2, 2],
    });
  } catch {
    throw new Error(`These tests need Debian's or Ubuntu's ${packages}. Install that with apt, and run them again.`);
  }
}

/** The folder of PostgreSQL's programs. */
export function postgresPrograms(): string {
  if (!postgresFolder()) {
    // Debian's server package makes and starts a system cluster, unless this setting is there first.
    apt('postgresql-common');
    const setting = '/etc/postgresql-common/createcluster.d/onceover.conf';
    const asRoot = (script: string): unknown => execSync(`${isRoot ? '' : 'sudo -n '}sh -c '${script}'`);
    asRoot(`mkdir -p ${dirname(setting)} && echo "create_main_cluster = false" > ${setting}`);
    try {
      apt('postgresql');
    } finally {
      asRoot(`rm ${setting}`);
    }
  }
  return postgresFolder()!;
}

/** MariaDB's server. The `-core` packages hold its programs and no system service. */
export function mariadbProgram(): string {
  if (![MARIADB, '/usr/bin/my_print_defaults'].every(existsSync)) apt('mariadb-server-core mariadb-client-core');
  return MARIADB;
}
