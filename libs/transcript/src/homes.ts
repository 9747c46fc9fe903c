import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { TranscriptError } from './errors.js';

export interface Profile {
  name: string;
  home: string;
}

export const storePath = (home: string): string => join(home, 'state.db');

/** `HERMES_HOME`, or the platform's default. */
export function defaultHome(env: NodeJS.ProcessEnv = process.env): string {
  const named = env.HERMES_HOME?.trim();
  if (named) return resolve(named.replace(/^~(?=$|[\\/])/, homedir));
  if (process.platform !== 'win32') return join(homedir(), '.hermes');
  return join(env.LOCALAPPDATA ?? join(homedir(), 'AppData', 'Local'), 'hermes');
}

/** Every profile with a store, in the installation that `home` belongs to. `home` may itself be a profile. */
export function findProfiles(home: string): Profile[] {
  const root = basename(dirname(home)) === 'profiles' ? dirname(dirname(home)) : home;
  const folder = join(root, 'profiles');
  const named = namesIn(folder).map((name) => ({ name, home: join(folder, name) }));
  return [{ name: 'default', home: root }, ...named].filter((profile) => existsSync(storePath(profile.home)));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

export function profileHome(home: string, name: string): string {
  const profiles = findProfiles(home);
  const found = profiles.find((profile) => profile.name === name);
  if (found) return found.home;
  const known = profiles.map((profile) => profile.name).join(', ') || 'none';
  throw new TranscriptError('bad_input', `No Hermes profile "${name}" has a store. Those that do: ${known}.`);
}
