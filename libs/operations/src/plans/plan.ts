import { resolve } from 'node:path';
import { digest, locateStore, mapStrings, parseCase, type CaseSource } from '@onceover/contract';
import * as v from 'valibot';

/** What would be started and written to. Variables are named, and their values left out. */
const PartSchema = v.object({
  digest: v.string(),
  title: v.string(),
  caseDigest: v.string(),
  folder: v.string(),
  commands: v.array(v.object({ role: v.picklist(['setup', 'start', 'worker', 'reset']), argv: v.array(v.string()) })),
  /** The variables that the case sets for its commands. */
  variables: v.array(v.string()),
  /** The variables that it reads from Onceover's own environment. */
  reads: v.array(v.string()),
  targets: v.array(v.string()),
  stores: v.array(v.string()),
});
/** A plan for several cases has a part for each. */
export const PlanSchema = v.object({ ...PartSchema.entries, parts: v.optional(v.array(PartSchema)) });
export type Plan = v.InferOutput<typeof PlanSchema>;

/** A store's address may hold a password. */
const withoutLogin = (address: string): string => address.replace(/(?<=:\/\/)[^/]*@/, '').replace(/\?.*/, '');

/** The digest covers the whole case and its folder, so nothing but this can run under it. */
export function planFor(title: string, { input, folder }: CaseSource): Plan {
  const { app, state, allow_hosts: hosts } = parseCase(input, { folder });
  const reads = new Set<string>();
  const origins = new Set<string>();
  mapStrings(input, (text, key) => {
    for (const [, name] of text.matchAll(/\{env\.([\w-]+)\}/g)) reads.add(name!);
    const origin =
      ['path', 'goto', 'reset', 'ready'].includes(key) && /^(https?:\/\/[^/]+|\{env\.[\w-]+\})/i.exec(text);
    if (origin) origins.add(withoutLogin(origin[0]));
    return text;
  });
  const own = app.url ? withoutLogin(app.url) : `the app, on ${app.port ? `port ${app.port}` : 'a free port'}`;
  const shown = {
    title,
    caseDigest: digest(input),
    folder: resolve(folder, app.cwd),
    commands: [
      ...app.setup.map((argv) => ({ role: 'setup' as const, argv })),
      ...(app.start ? [{ role: 'start' as const, argv: app.start }] : []),
      ...app.workers.map((argv) => ({ role: 'worker' as const, argv })),
      ...(app.reset && 'run' in app.reset ? [{ role: 'reset' as const, argv: app.reset.run }] : []),
    ],
    variables: Object.keys(app.env),
    reads: [...reads],
    targets: [own, ...origins, ...hosts],
    stores: state.map(locateStore).map(({ kind, location }) => `${kind} ${withoutLogin(location)}`),
  };
  return { digest: digest({ ...shown, from: folder }), ...shown };
}

/** A word that holds anything but plain characters is quoted, so that its ends and any line break show. */
const word = (text: string): string => (/^[\w@%+=:,./{}-]+$/.test(text) ? text : JSON.stringify(text));

/** A plan in full, for whoever is asked to approve it. It is never shortened. */
export function describePlan({ title, commands, folder, variables, reads, targets, stores, ...plan }: Plan): string {
  const oneLine = (items: string[]): string => items.join(', ').replaceAll('\n', '\\n');
  const lines = [
    ...commands.map(({ role, argv }) => [role, argv.map(word).join(' ')]),
    ['in', folder && word(folder)],
    ['sets', variables.map(word).join(', ')],
    ['reads', reads.join(', ')],
    ['writes to', oneLine(targets)],
    ['observes', oneLine(stores)],
    ['case', plan.caseDigest],
  ];
  const filled = lines.filter(([, text]) => text).map(([label, text]) => `  ${label!.padEnd(11)}${text}`);
  return [`Plan: ${oneLine([title])}`, ...filled, ...(plan.parts ?? []).map(describePlan)].join('\n');
}
