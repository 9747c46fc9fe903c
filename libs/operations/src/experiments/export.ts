import { join } from 'node:path';
import { toBundle } from '@onceover/experiments';
import { outputPath } from '../formats/output.js';
import { writeOutput } from '../formats/write-output.js';
import type { Context } from '../operation.js';
import { withExperiments } from './open.js';

interface Exported {
  id: string;
  file: string;
  behaviourDigest: string;
  launchDigest: string;
  bindings: Record<string, string>;
}

export const handle = (input: { id: string; out?: string }, context: Context): Promise<Exported> =>
  withExperiments(async (experiments) => {
    const frozen = await experiments.frozen(input.id);
    const { id } = frozen;
    const bundle = toBundle(frozen);
    const file = input.out ? outputPath(input.out, context) : join(experiments.history.home, 'exports', `${id}.json`);
    await writeOutput(file, `${JSON.stringify(bundle, null, 2)}\n`);
    const { behaviour_sha256: behaviourDigest, launch_sha256: launchDigest, launch } = bundle;
    return { id, file, behaviourDigest, launchDigest, bindings: launch.bindings };
  });
