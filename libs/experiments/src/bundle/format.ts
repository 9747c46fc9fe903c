import { digest, OnceoverError, type CaseInput } from '@onceover/contract';
import * as v from 'valibot';

const BUNDLE_FORMAT = 'onceover-regression.v1';

const BundleSchema = v.strictObject({
  format: v.literal(BUNDLE_FORMAT),
  /** What must hold, whatever runs the app. */
  behaviour: v.strictObject({ intent: v.string(), case: v.record(v.string(), v.unknown()) }),
  /** How the app starts, and what each `{bind.NAME}` stands for. */
  launch: v.strictObject({ app: v.record(v.string(), v.unknown()), bindings: v.record(v.string(), v.string()) }),
  behaviour_sha256: v.string(),
  launch_sha256: v.string(),
});
export type Bundle = v.InferOutput<typeof BundleSchema>;

export const PROJECT = 'project';
export const placeholder = (name: string): string => `{bind.${name}}`;

export function sealBundle(intent: string, { app, ...rest }: CaseInput, bindings: Record<string, string>): Bundle {
  const behaviour = { intent, case: rest };
  const launch = { app, bindings };
  return {
    format: BUNDLE_FORMAT,
    behaviour,
    launch,
    behaviour_sha256: digest(behaviour),
    launch_sha256: digest(launch),
  };
}

export function parseBundle(value: unknown, file: string): Bundle {
  const refuse = (problem: string): never => {
    throw new OnceoverError('bad_bundle', `${file} ${problem}`);
  };
  const format = (value as { format?: unknown } | null)?.format;
  if (format !== BUNDLE_FORMAT)
    refuse(
      typeof format === 'string' && format.startsWith('onceover-regression.')
        ? 'has a format that this release does not read. Upgrade Onceover.'
        : 'is not a regression bundle. Use "onceover experiment prepare" for a case.',
    );
  const parsed = v.safeParse(BundleSchema, value);
  if (!parsed.success) return refuse(`was edited at ${v.getDotPath(parsed.issues[0])}. Export it again.`);
  // Not the parser's copy, which leaves out a name such as `prototype`.
  const bundle = value as Bundle;
  for (const part of ['behaviour', 'launch'] as const)
    if (digest(bundle[part]) !== bundle[`${part}_sha256`])
      refuse(`was edited: its ${part} does not match its digest. Restore the file, or export it again.`);
  return bundle;
}
