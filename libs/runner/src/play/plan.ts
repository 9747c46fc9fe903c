import { isSinkTable, type Write } from '@onceover/contract';
import { describePoint, scenariosOf, type Abilities, type Fault } from '@onceover/faults';
import { storedText, workOf, type Profile } from '@onceover/scorer';
import type { Run } from '../run.js';
import { editableInput } from './inputs.js';
import type { Scenario } from './stage.js';

/** A mailing to a thousand people is interrupted at its first few messages. */
const MAX_SINK_CALLS = 5;

/** Narrows a run to one write, counted from 1, or to one point. */
export interface Focus {
  write?: number;
  at?: string;
}

export type Planned = Scenario & { notApplicable?: string };

function abilitiesOf(
  { testCase: { journey, app } }: Run,
  profile: Profile,
  write: Write,
  canGate: (table: string) => boolean,
): Abilities {
  const { kind } = journey[write.step]!;
  const { tables, toggles } = workOf(profile, write);
  return {
    ownsApp: Boolean(app.start),
    inBrowser: kind !== 'request',
    pressed: (kind === 'click' || kind === 'press') && !toggles,
    typed: kind !== 'request' && editableInput(journey, profile, write) !== undefined,
    carriesText: storedText(profile, write) !== undefined,
    tables: tables.map(({ table }) => table).filter((table) => !isSinkTable(table) && canGate(table)),
    sinkCalls: tables.flatMap(({ table, added }) =>
      isSinkTable(table) ? Array<string>(Math.min(added, MAX_SINK_CALLS)).fill(table) : [],
    ),
  };
}

export function planScenarios(
  run: Run,
  profile: Profile,
  faults: Fault[],
  focus: Focus,
  canGate: (table: string) => boolean,
): Planned[] {
  const writes = profile.writes.filter(({ index }) => focus.write === undefined || focus.write === index + 1);
  return writes.flatMap((write) => {
    const abilities = abilitiesOf(run, profile, write, canGate);
    const saves = profile.savingWrites.includes(write);
    return faults
      .flatMap((fault) =>
        (saves
          ? scenariosOf(fault, abilities)
          : [{ notApplicable: 'This request saves nothing that is observed.' }]
        ).map((variant): Planned => ({ fault, write, tables: abilities.tables, ...variant })),
      )
      .filter(({ point }) => !point || focus.at === undefined || describePoint(point) === focus.at);
  });
}
