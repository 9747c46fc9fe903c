import { basename, extname } from 'node:path';
import * as v from 'valibot';
import { choice, dictionary, filledText, formatVersion, list, mapping, wholeNumber } from './case/fields.js';
import { readCaseFile } from './case/load.js';
import { validate } from './case/validate.js';

/** Campaign manifests and their target sets. Both formats are CrashLab's, with fewer required keys. */

export const MOST_REPETITIONS = 100;
const MOST_CASES = 100;

const version = v.optional(formatVersion('format'));
const url = v.pipe(filledText, v.regex(/^http:\/\/./i, 'expected an address such as http://127.0.0.1:3000.'));
const consent = v.literal(true, 'must be true: a campaign resets this app and writes to it.');
const nameOf = (file: string): string => basename(file, extname(file));

const Entry = v.pipe(
  mapping({
    contract: filledText,
    id: v.optional(filledText),
    engine: v.optional(choice(['http_concurrency', 'legacy_browser'])),
    repetitions: v.optional(wholeNumber(1, MOST_REPETITIONS), 1),
    base_url: v.optional(url),
    db: v.optional(filledText),
  }),
  v.transform((entry) => ({ ...entry, id: entry.id ?? nameOf(entry.contract) })),
);

const Manifest = mapping({
  schema_version: version,
  id: v.optional(filledText),
  cases: v.pipe(
    list(Entry),
    v.minLength(1, 'is empty. List at least one "- contract: FILE".'),
    v.maxLength(MOST_CASES, `has more than ${MOST_CASES} cases. Split the campaign.`),
    v.check(
      (cases) => new Set(cases.map(({ id }) => id)).size === cases.length,
      'has two cases with one id. Give each an id of its own.',
    ),
  ),
});

const Target = mapping({
  base_url: url,
  workspace: filledText,
  db: filledText,
  disposable: consent,
  allow_reset: consent,
});
const Targets = mapping({ schema_version: version, target_sets: dictionary(mapping({ cases: dictionary(Target) })) });

export type Campaign = v.InferOutput<typeof Manifest> & { id: string };
export type CampaignTarget = v.InferOutput<typeof Target>;

async function load<Schema extends v.GenericSchema>(schema: Schema, file: string): Promise<v.InferOutput<Schema>> {
  return validate(schema, (await readCaseFile(file)).document, file);
}

export async function loadCampaign(file: string): Promise<Campaign> {
  const manifest = await load(Manifest, file);
  return { ...manifest, id: manifest.id ?? nameOf(file) };
}

export const loadTargetSets = async (file: string): Promise<v.InferOutput<typeof Targets>['target_sets']> =>
  (await load(Targets, file)).target_sets;
