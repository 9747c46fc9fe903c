/** What a program needs to find its toolchain and speak the user's language. Nothing here holds a credential. */
const INHERITED = [
  'PATH LANG LC_ALL LC_CTYPE TZ USER LOGNAME LD_LIBRARY_PATH',
  'NODE_PATH NVM_DIR VOLTA_HOME ASDF_DIR ASDF_DATA_DIR PYENV_ROOT PYENV_VERSION VIRTUAL_ENV CONDA_PREFIX',
  'JAVA_HOME GOROOT GOPATH GOCACHE GOMODCACHE CARGO_HOME RUSTUP_HOME GEM_HOME GEM_PATH RBENV_ROOT DOTNET_ROOT',
].flatMap((names) => names.split(' '));

export function inheritedEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(INHERITED.filter((name) => name in process.env).map((name) => [name, process.env[name]]));
}
