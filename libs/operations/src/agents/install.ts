import { existsSync } from 'node:fs';
import { cp, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { messageOf, OnceoverError } from '@onceover/contract';
import { INHERITED } from '@onceover/runner';
import { defaultHome, profileHome } from '@onceover/transcript';
import { parse, stringify } from 'yaml';
import { writeOutput } from '../formats/write-output.js';
import type { Context } from '../operation.js';
import type { HomeInput } from '../transcripts/with-reader.js';
import { describeTools } from './catalogue.js';
import { productPath, productVersion } from './product.js';

const CATALOGUE = 'catalogue.json';
const LAUNCHER = 'launcher.json';

function folderFor({ hermesHome, profile, out }: HomeInput & { out?: string }, cwd: string): string {
  if (out !== undefined) return resolve(cwd, out);
  const home = hermesHome === undefined ? defaultHome() : resolve(cwd, hermesHome);
  return join(profile === undefined ? home : profileHome(home, profile), 'plugins', 'onceover');
}

/** Files that the user or Git keeps beside ours stay. */
async function claim(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  const others = (await readdir(folder)).filter((name) => name !== '.git' && !name.startsWith('.onceover-'));
  if (others.length > 0 && !existsSync(join(folder, CATALOGUE)))
    throw new Error('it holds other files. Move them, or name an empty folder.');
}

export async function handle(
  input: HomeInput & { out?: string },
  shell: Context,
): Promise<{ folder: string; tools: number; portable: boolean }> {
  const source = productPath(shell, 'apps/hermes/plugin');
  const tools = describeTools({ hasSkills: true });
  const portable = input.out !== undefined;
  const manifest = {
    ...(parse(await readFile(join(source, 'plugin.yaml'), 'utf8')) as object),
    version: productVersion(shell),
    provides_tools: tools.map(({ name }) => name),
  };
  let folder = 'its folder';
  const writeJson = (name: string, value: object): Promise<void> =>
    writeOutput(join(folder, name), `${JSON.stringify({ version: 1, ...value }, null, 1)}\n`);
  try {
    folder = folderFor(input, shell.cwd);
    await claim(folder);
    await writeJson(CATALOGUE, { environment: INHERITED, tools });
    await cp(source, folder, { recursive: true, filter: (path) => basename(path) !== '__pycache__' });
    await cp(productPath(shell, 'apps/dashboard/dist/hermes'), folder, { recursive: true });
    await writeOutput(join(folder, 'plugin.yaml'), stringify(manifest));
    // This very Node, since SQLite is compiled for it.
    const command = [process.execPath, productPath(shell, 'apps/cli/bin/onceover.js')];
    await (portable ? rm(join(folder, LAUNCHER), { force: true }) : writeJson(LAUNCHER, { command }));
  } catch (error) {
    throw new OnceoverError('bad_input', `The plugin cannot be written to ${folder}: ${messageOf(error)}`);
  }
  return { folder, tools: tools.length, portable };
}
