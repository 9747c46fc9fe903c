import { resolve } from 'node:path';
import type { FaultChoice } from '@onceover/contract';
import { compareTargets, findTarget, projectFolder, type Comparison } from '@onceover/experiments';
import { BrowserPool, gatherEvidence, Scratch } from '@onceover/runner';
import { readCase } from '../cases/read.js';
import type { GivenCase } from '../fields.js';
import { withHistory } from '../home.js';
import type { Context } from '../operation.js';
import { requireApproval } from '../plans/approval.js';
import { planFor } from '../plans/plan.js';
import { withLiveRun } from '../runs/live.js';

export async function handle(
  input: { case: GivenCase; broken: string; repaired?: string; project?: string; faults?: FaultChoice[] },
  context: Context,
): Promise<Comparison> {
  const { cwd, signal, emit } = context;
  const source = await readCase(input, cwd, resolve(cwd, input.project ?? '.'));
  const project = input.project && projectFolder(resolve(cwd, input.project));
  let scratch: Scratch | undefined;
  const browsers = context.browsers ?? new BrowserPool();
  try {
    const setting = { source, project, cwd, temporaryFolder: () => (scratch ??= new Scratch()).folder('revision') };
    const [broken, repaired] = [await findTarget(input.broken, setting), await findTarget(input.repaired, setting)];
    if (context.caller !== 'person') {
      const title = `run the case on ${broken.label}, then on ${repaired.label}, each in place of ${project || 'its app'}`;
      await requireApproval(planFor(title, source), undefined, context);
    }
    return await withHistory((history) =>
      withLiveRun(context, (onProgress) =>
        compareTargets(broken, repaired, {
          history,
          gather: (testCase) => gatherEvidence(testCase, { browsers, signal, onProgress }),
          onStart: (side, { label }) => emit({ event: 'notice', text: `The ${side} target, ${label}:` }),
          onResult: (result) => emit({ event: 'result', result }),
        }),
      ),
    );
  } finally {
    if (!context.browsers) browsers.close();
    scratch?.close();
  }
}
