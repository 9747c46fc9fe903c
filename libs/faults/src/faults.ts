import { FAULT_NAMES, type FaultChoice, type FaultName } from '@onceover/contract';

/** One move of a schedule, played on the chosen write. */
export type Move =
  /** Send the request to the app, take its reply, and wait until the write is seen committed. */
  | 'commit'
  /** Send the request, or a copy if it has been sent, and take the reply. */
  | 'deliver'
  /** Send two copies, hold both at the database, and release them together. */
  | 'race'
  /** Send the request, and hold the app at the scenario's point. */
  | 'park'
  /** SIGKILL the app, and start it on the same port and data. */
  | 'restart'
  /** Have the user activate the control again. */
  | 'activate_again'
  /** Send the request again with its key and other content. */
  | 'reuse_key'
  /** Make the sink refuse the call at the scenario's point, or take it and cut the connection. */
  | 'refuse_at_sink'
  | 'cut_at_sink'
  /** Give the client the app's reply, a network failure, or a 502. */
  | 'answer'
  | 'lose'
  | 'bad_gateway';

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

export interface Fault {
  readonly name: FaultName;
  readonly moves: readonly Move[];
  /** Played once the client has finished the journey. */
  readonly afterwards?: readonly Move[];
  /** What the user does before retrying. */
  readonly beforeRetry?: 'reload' | 'edit';
  readonly needs?: readonly (keyof typeof LACKS)[];
  /** One scenario is played for each point. */
  readonly points?: keyof typeof POINTS;
  /** Played only when it is asked for. */
  readonly optIn?: boolean;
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
  return sinkCalls.map((sink) => ({ sink, call: seen.set(sink, (seen.get(sink) ?? 0) + 1).get(sink)! }));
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

const SCHEDULES: Record<Exclude<FaultName, 'contention'>, Omit<Fault, 'name'>> = {
  before_delivery: { moves: ['lose'] },
  after_commit: { moves: ['commit', 'lose'] },
  restart_after_commit: { moves: ['commit', 'restart', 'lose'], needs: ['ownsApp'] },
  gateway_error: { moves: ['commit', 'bad_gateway'] },
  silent_resend: { moves: ['commit', 'deliver', 'answer'] },
  concurrent_duplicate: { moves: ['race', 'answer'] },
  double_submit: { moves: ['activate_again', 'commit', 'answer'], needs: ['pressed'] },
  late_original: { moves: ['lose'], afterwards: ['deliver'] },
  crash_mid_write: { moves: ['park', 'restart', 'answer'], needs: ['ownsApp'], points: 'tablesAndSinks' },
  reload_before_retry: { moves: ['commit', 'lose'], beforeRetry: 'reload', needs: ['inBrowser'], optIn: true },
  edit_before_retry: { moves: ['commit', 'lose'], beforeRetry: 'edit', needs: ['typed'], optIn: true },
  key_reuse: { moves: ['commit', 'reuse_key', 'answer'], needs: ['carriesText'], optIn: true },
  dependency_fails_once: { moves: ['refuse_at_sink', 'deliver', 'answer'], points: 'sinks', optIn: true },
  sink_ack_lost: { moves: ['cut_at_sink', 'deliver', 'answer'], points: 'sinks', optIn: true },
};

/** Every fault that is played on a write of the journey. */
export const FAULTS: readonly Fault[] = FAULT_NAMES.flatMap((name) =>
  name === 'contention' ? [] : [{ name, ...SCHEDULES[name] }],
);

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
