import { FAULT_SCHEDULES, type FaultChoice, type FaultName, type FaultSchedule } from '@onceover/contract';

export type { Move } from '@onceover/contract';

/** What a write offers to a fault. */
export interface Abilities {
  ownsApp: boolean;
  /** It is sent by a click or a key, and is not a switch that a second press is meant to flip back. */
  pressed: boolean;
  inBrowser: boolean;
  /** The user types text just before it. */
  typed: boolean;
  /** It carries text that the app stores. */
  carriesText: boolean;
  /** The tables that it writes and that can be gated. */
  tables: string[];
  /** The sink of each call that it makes, in order. */
  sinkCalls: string[];
}

/** Where in a write's work a fault strikes. */
export type Point = { table: string } | { sink: string; call: number; taken?: boolean };

export interface Fault extends FaultSchedule {
  readonly name: FaultName;
}

const LACKS = {
  ownsApp: 'Onceover did not start this app, so it cannot kill it. Use app.start in place of app.url.',
  pressed: 'It needs a browser, and a button or key that is not a toggle.',
  inBrowser: 'It needs a browser.',
  typed: 'It needs a browser, and a fill: step whose text the write stores.',
  carriesText: 'The request carries no text that the app stores.',
};

function sinkPoints({ sinkCalls }: Abilities): Extract<Point, { sink: string }>[] {
  const seen = new Map<string, number>();
  return sinkCalls.map((sink) => {
    const call = (seen.get(sink) ?? 0) + 1;
    seen.set(sink, call);
    return { sink, call };
  });
}

const POINTS = {
  tablesAndSinks: {
    of: (abilities: Abilities): Point[] => [
      ...abilities.tables.map((table) => ({ table })),
      ...sinkPoints(abilities).flatMap((point) => [false, true].map((taken) => ({ ...point, taken }))),
    ],
    lack: 'The app can only be stopped at a sink, or at a table of a database that is made for each scenario.',
  },
  sinks: { of: sinkPoints, lack: 'The write calls no sink. Point the app at {sink} or {smtp_port}.' },
};

/** Every fault that is played on a write of the journey. */
export const FAULTS: readonly Fault[] = Object.entries(FAULT_SCHEDULES).map(([name, schedule]) => ({
  name: name as FaultName,
  ...schedule,
}));

export function isChosen(
  { name, optIn }: Pick<Fault, 'name' | 'optIn'>,
  choices: readonly FaultChoice[] = ['default'],
): boolean {
  return choices.includes(name) || choices.includes('all') || (choices.includes('default') && !optIn);
}

export function describePoint(point: Point): string {
  if ('table' in point) return point.table;
  const moment = point.taken === undefined ? '' : point.taken ? '-taken' : '-untaken';
  return `${point.sink}-${point.call}${moment}`;
}

/** The scenarios that a fault makes of one write, or the reason that it cannot be played there. */
export function scenariosOf(fault: Fault, abilities: Abilities): { point?: Point; notApplicable?: string }[] {
  const lacking = fault.needs?.find((need) => !abilities[need]);
  if (lacking) return [{ notApplicable: LACKS[lacking] }];
  if (!fault.points) return [{}];
  const { of, lack } = POINTS[fault.points];
  const points = of(abilities);
  return points.length > 0 ? points.map((point) => ({ point })) : [{ notApplicable: lack }];
}
