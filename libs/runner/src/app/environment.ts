import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** What a program needs to find its toolchain and speak the user's language. Nothing here holds a credential. */
export const INHERITED = [
  'PATH LANG LC_ALL LC_CTYPE TZ USER LOGNAME LD_LIBRARY_PATH',
  'NODE_PATH NVM_DIR VOLTA_HOME ASDF_DIR ASDF_DATA_DIR PYENV_ROOT PYENV_VERSION PYTHONUSERBASE VIRTUAL_ENV CONDA_PREFIX',
  'JAVA_HOME GOROOT GOPATH GOCACHE GOMODCACHE CARGO_HOME RUSTUP_HOME GEM_HOME GEM_PATH RBENV_ROOT DOTNET_ROOT',
].flatMap((names) => names.split(' '));

/** Toolchains look under the home folder for these, and the app is given a home of its own. */
const UNDER_HOME = {
  PYTHONUSERBASE: '.local',
  CARGO_HOME: '.cargo',
  RUSTUP_HOME: '.rustup',
  ASDF_DATA_DIR: '.asdf',
  GOPATH: 'go',
};

export function inheritedEnvironment(): NodeJS.ProcessEnv {
  const usual = Object.entries(UNDER_HOME).map(([name, folder]) => [name, join(homedir(), folder)] as const);
  return Object.fromEntries([
    ...usual.filter(([, folder]) => existsSync(folder)),
    ...INHERITED.filter((name) => name in process.env).map((name) => [name, process.env[name]] as const),
  ]);
}
